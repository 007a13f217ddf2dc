//! Starting libgit2 without the work that only a fetch needs.

use std::env;
use std::path::Path;

const AUTHORITIES: &str = "SSL_CERT_FILE";

/// As it starts, libgit2 has OpenSSL parse every trusted certificate, which takes longer than a
/// whole query. This starts it with none, and leaves the environment as it was for other TLS clients.
///
/// # Safety
///
/// The process must have no other thread, since one could be reading the environment.
#[allow(unsafe_code)]
pub unsafe fn start_git_offline() {
    let before = env::var_os(AUTHORITIES);

    // SAFETY: the caller vouches that nothing else reads the environment.
    unsafe { env::set_var(AUTHORITIES, "/dev/null") };

    // Any use starts the library; whether there is a repository here does not matter yet.
    drop(codewake_git::Repository::discover(Path::new(".")));

    // SAFETY: as above; libgit2 starts no thread.
    unsafe {
        match before {
            Some(file) => env::set_var(AUTHORITIES, file),
            None => env::remove_var(AUTHORITIES),
        }
    }
}
