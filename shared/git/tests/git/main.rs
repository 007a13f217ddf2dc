//! The crate against real repositories, and real git servers on loopback.

mod cursor;
mod fetching;
mod locations;
mod reading;
mod shared_mirror;

use std::path::Path;

/// Runs git in `directory`, and returns what it printed.
fn git(directory: &Path, arguments: &[&str]) -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    let mut command = codewake_tests::git();
    let output = command
        .current_dir(directory)
        .args(identity)
        .args(arguments)
        .output()
        .unwrap();

    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Bytes that do not compress.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}
