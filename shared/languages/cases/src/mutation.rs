//! Source that is damaged, or saved another way, still gives the graph that it should.

use fastrand::Rng;

use crate::{Archive, Parsers, Tree};

const DEFAULT_ROUNDS: u64 = 40;

/// Damages the last revision of each case, in part by strewing `debris` in it.
pub fn check(parsers: Parsers, cases: Vec<Archive>, debris: &[&str]) {
    let rounds = std::env::var("CODEWAKE_MUTATION_ROUNDS")
        .map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().unwrap());
    for case in cases {
        let original = case.revisions().pop().unwrap();
        let mut tree = Tree::new(parsers);

        let mut fork = None;
        for seed in 0..rounds {
            let mut random = Rng::with_seed(seed);
            let mut files = if seed % 4 == 0 {
                original.clone()
            } else {
                tree.files.clone()
            };
            let path = random.choice(original.keys()).unwrap();
            match files.get_mut(path) {
                Some(text) if random.u8(..10) > 0 => mutate(text, debris, &mut random),
                _ => drop(files.remove(path)),
            }

            tree.advance(&files);
            tree.assert_reproducible(&format!("{} with seed {seed}", case.name));
            if seed % 4 == 1 {
                let here = (tree.files.clone(), tree.engine.precedent());
                if let Some((earlier, precedent)) = fork.replace(here) {
                    tree.return_to(&earlier, &precedent);
                    tree.assert_reproducible(&format!("{} back from seed {seed}", case.name));
                }
            }
            if seed % 3 == 0 {
                tree.precedent = random.bool().then(|| tree.engine.precedent());
            }
        }
    }
}

/// Saves the first revision of each case with a byte-order mark and other line ends, which must
/// change nothing.
pub fn check_line_ends(parsers: Parsers, cases: Vec<Archive>) {
    for case in cases {
        let clean = case.revisions().remove(0);
        let mut tree = Tree::new(parsers);
        tree.advance(&clean);

        for line_end in ["\r\n", "\r"] {
            let mut files = clean.clone();
            for text in files.values_mut() {
                *text = format!("\u{feff}{}", text.replace('\n', line_end));
            }
            let transition = tree.advance(&files);
            let changes = &transition.graph;
            let label = format!("{} with {line_end:?}", case.name);

            assert_eq!(transition.relinked_files(), 0, "{label}");
            assert!(changes.previous.is_empty(), "{label}");
            assert!(changes.connected.is_empty(), "{label}");
            assert!(changes.severed.is_empty(), "{label}");
        }
    }
}

fn mutate(text: &mut String, debris: &[&str], random: &mut Rng) {
    let at = text.floor_char_boundary(random.usize(..=text.len()));
    let words: Vec<&str> = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let (Some(word), Some(other)) = (random.choice(&words), random.choice(&words)) else {
        return;
    };
    let line = random
        .choice(Vec::from_iter(text.split_inclusive('\n')))
        .unwrap_or_default();

    *text = match random.u8(..8) {
        0 => text[..at].to_owned(),
        1 => [&text[..at], random.choice(debris).unwrap(), &text[at..]].concat(),
        2 => text.replacen(line, "", 1),
        3 => text.replacen(line, &line.repeat(2), 1),
        4 => text.replace(word, other),
        _ => [&text[..at], &text[at..].replacen(word, other, 1)].concat(),
    };
}
