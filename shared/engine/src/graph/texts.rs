//! A column of texts in one allocation.

use std::ops::Index;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|position| &self[position])
    }
}

impl Index<usize> for Texts {
    type Output = str;

    fn index(&self, position: usize) -> &str {
        let start = self.ends[..position].last().copied();
        &self.joined[start.unwrap_or(0)..self.ends[position]]
    }
}

/// Lengths compress better than ends.
impl Serialize for Texts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.joined, Vec::from_iter(self.iter().map(str::len))).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (joined, mut ends) = <(String, Vec<usize>)>::deserialize(deserializer)?;
        let mut end: usize = 0;
        for length in &mut ends {
            end = end.saturating_add(*length);
            if !joined.is_char_boundary(end) {
                return Err(D::Error::custom("a text ends outside its column"));
            }
            *length = end;
        }
        Ok(Self { joined, ends })
    }
}
