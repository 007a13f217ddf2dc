//! Takes over the functions whose text is as in the last version of a file, which are most of it.
//!
//! Each is replaced by a stub of as many lines, and that abridged text is parsed. Where a stub
//! turns out not to stand as its function stood, say inside a string, the whole file is read.

use std::cell::{Cell, RefCell};
use std::iter;
use std::sync::Arc;

use ruff_text_size::{TextLen, TextRange};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::lowering::{Lowered, Lowering};
use super::text::OPENING_LINES;
use crate::facts::{Name, Unit, hash};

/// So many functions with one first line are tried, which keeps the search linear.
const MAX_ALIKE: usize = 64;

/// The whole lines of a function and of the comments above it, with what was made of them.
#[derive(Debug)]
pub struct Passage {
    first_line_hash: u64,
    bytes: usize,
    hash: u128,
    /// The hash of all that its lowering took from outside those lines.
    setting: u64,
    lowered: Lowered,
}

/// The passages of the file being read.
#[derive(Default)]
pub struct Passages<'a> {
    /// By the range of a stub, the passages that have the text which it replaces.
    stubs: FxHashMap<TextRange, Vec<&'a Arc<Passage>>>,
    stubs_met: Cell<usize>,
    found: RefCell<Vec<Arc<Passage>>>,
}

impl<'a> Passages<'a> {
    /// `source` with stubs for the `earlier` passages, if it has any of them.
    pub fn abridge(source: &str, earlier: &'a [Arc<Passage>]) -> Option<(String, Self)> {
        let (mut text, mut passages) = (String::new(), Self::default());
        let (mut rest, mut above, mut lines) = (source, "", 0);

        while let Some(line) = rest.split_inclusive('\n').next() {
            let may_start = lines >= OPENING_LINES && !above.trim_start().starts_with(['#', '@']);
            let same = match may_start {
                true => starting(rest, line, earlier),
                false => Vec::new(),
            };
            let Some(passage) = same.first() else {
                text.push_str(line);
                (rest, above, lines) = (&rest[line.len()..], line, lines + 1);
                continue;
            };

            let stub = write_stub(&mut text, rest, &passage.lowered.unit);
            (rest, above) = (&rest[passage.bytes..], "");
            passages.stubs.insert(stub, same);
        }
        (!passages.stubs.is_empty()).then_some((text, passages))
    }

    /// In the order that [`Self::abridge`] needs. `None` if a stub was not taken for its function.
    pub fn finish(self) -> Option<Box<[Arc<Passage>]>> {
        let mut found = self.found.into_inner();
        found.sort_unstable_by_key(|passage| passage.first_line_hash);
        (self.stubs_met.get() == self.stubs.len()).then(|| found.into())
    }
}

impl Lowering<'_> {
    /// The function with an id, if a stub stands for it in `range`.
    pub fn reused(&self, id: &str, range: TextRange) -> Option<Lowered> {
        let passages = self.text.passages;
        let fits = |passage: &&&Arc<Passage>| {
            passage.lowered.unit.id == id && passage.setting == self.setting(&passage.lowered)
        };
        let passage = *passages.stubs.get(&range)?.iter().find(fits)?;

        passages.stubs_met.set(passages.stubs_met.get() + 1);
        passages.found.borrow_mut().push(passage.clone());
        Some(passage.lowered.clone())
    }

    /// Keeps the function in `range` for the file's next version.
    pub fn keep(&self, lowered: &Lowered, range: TextRange) {
        let lines = self.text.lines_of(range, lowered.unit.outline.doc_lines);
        let after = self.text.source[TextRange::new(range.end(), lines.end())].trim_start();
        let text = &self.text.source[lines];
        if !text.ends_with('\n') || !after.is_empty() && !after.starts_with('#') {
            return;
        }

        let first_line = text.split_inclusive('\n').next().unwrap_or(text);
        let passage = Passage {
            first_line_hash: xxh3_64(first_line.as_bytes()),
            bytes: text.len(),
            hash: xxh3_128(text.as_bytes()),
            setting: self.setting(lowered),
            lowered: lowered.clone(),
        };
        self.text.passages.found.borrow_mut().push(passage.into());
    }

    fn setting(&self, lowered: &Lowered) -> u64 {
        let add = |setting: u64, &name: &Name| {
            let name = lowered.unit.code.text(name);
            hash((setting, self.binds(name, false), self.binds(name, true)))
        };
        let start = hash(self.context.is_tentative);
        lowered.sought_in_class.iter().fold(start, add)
    }
}

/// The passages with which `text` starts, and which nothing after them continues.
fn starting<'a>(text: &str, line: &str, earlier: &'a [Arc<Passage>]) -> Vec<&'a Arc<Passage>> {
    if !line.trim_start().starts_with(['#', '@', 'd', 'a']) {
        return Vec::new();
    }
    let wanted = xxh3_64(line.as_bytes());
    let first = earlier.partition_point(|passage| passage.first_line_hash < wanted);
    let alike = earlier[first..].iter().take(MAX_ALIKE);

    let is_same = |passage: &&Arc<Passage>| {
        text.split_at_checked(passage.bytes)
            .is_some_and(|(own, after)| {
                xxh3_128(own.as_bytes()) == passage.hash
                    && indentation(after).len() <= indentation(own).len()
            })
    };
    let same = alike.take_while(|passage| passage.first_line_hash == wanted);
    let mut same = Vec::from_iter(same.filter(is_same));
    if let Some(bytes) = same.first().map(|passage| passage.bytes) {
        same.retain(|passage| passage.bytes == bytes);
    }
    same
}

/// Adds to `text` a stub for the function with which `source` starts, and gives its range.
fn write_stub(text: &mut String, source: &str, function: &Unit) -> TextRange {
    let newlines = |count: u32| iter::repeat_n('\n', count as usize);
    text.extend(newlines(function.outline.doc_lines));
    text.push_str(indentation(source));

    let start = text.text_len();
    text.extend(["def ", function.short_name(), "():'''"]);
    text.extend(newlines(function.outline.height));
    text.push_str("'''");
    let stub = TextRange::new(start, text.text_len());

    text.push('\n');
    stub
}

/// That of the first line with code.
fn indentation(text: &str) -> &str {
    let mut lines = text.lines().map(|line| (line, line.trim_start()));
    let first = lines.find(|(_, code)| !code.is_empty() && !code.starts_with('#'));
    first.map_or("", |(line, code)| &line[..line.len() - code.len()])
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use crate::parse::parse;

    const SAMPLE: &str = "\n\n\n\n\nclass A:
    limit = 1
    # Made once.
    @cached(limit)
    def __init__(self, size=later):
        self.size = size  # bytes
        global COUNT
        COUNT = 1

    @property
    def name(self): ...
    def same(self): ...
class B:
    def same(self): ...
async def last():
    return 1
";

    #[test]
    fn only_an_edited_function_is_lowered_again() {
        let (old, _) = parse(SAMPLE, None);
        let (new, _) = parse(&SAMPLE.replace("= size", "= (\nsize)"), Some(&old));

        let pairs = old.units.iter().zip(&new.units);
        let shared = pairs.filter(|(old, new)| Arc::ptr_eq(&old.unit, &new.unit));
        let shared = Vec::from_iter(shared.map(|(old, _)| old.unit.id.as_str()));
        assert_eq!(shared, ["A.name", "A.same", "B.same", "last"]);
    }

    #[test]
    fn no_line_put_in_or_taken_out_makes_reuse_show() {
        let insertions = [
            "",
            "# note\n",
            "    later = 2\n",
            "        more()\n",
            "    @overload\n    def same(self): ...\n",
            "    @name.setter\n    def name(self, value): ...\n",
            "@wrap(\n1)\n",
            "def outer():\n",
            "class C:\n",
            "text = '''\n",
            "def __getattr__(name): ...\n",
            "a = 1\rb = 2\n",
        ];
        let lines = Vec::from_iter(SAMPLE.split_inclusive('\n'));
        for (at, insertion) in itertools::iproduct!(0..lines.len(), insertions) {
            let rest = &lines[at + usize::from(insertion.is_empty())..];
            let edited = [&lines[..at], &[insertion], rest].concat().concat();

            for (old, new) in [(SAMPLE, edited.as_str()), (&edited, SAMPLE)] {
                let facts = |previous| postcard::to_stdvec(&parse(new, previous)).unwrap();
                let (previous, _) = parse(old, None);
                assert_eq!(facts(Some(&previous)), facts(None), "{old}\nbecame\n{new}");
            }
        }
    }
}
