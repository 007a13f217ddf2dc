//! Protocol Buffers: messages, enums and services, and the changes that break their users.

mod breaks;
mod names;
mod read;
mod rules;
mod side;

use std::ops::RangeInclusive;

use codewake_engine::facts::{Chunk, Facts, decode};
use codewake_engine::language::{Claim, Depth, Dialect, Language, LanguageName, Parser, Session};
pub use rules::RULES;
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Catalog};
use crate::session::Catalogs;

const NAME: LanguageName = LanguageName::new("protobuf", "Protocol Buffers");

pub struct Protobuf;

/// What the wire and generated code take from a declaration, besides its name.
#[derive(Debug, Serialize, Deserialize)]
pub enum Contract {
    /// A message or an enum, with the numbers that it has retired.
    Numbering(Vec<RangeInclusive<i32>>),
    Field(Field),
    Value(i32),
    Service,
    Rpc {
        request: String,
        response: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Field {
    pub number: i32,
    /// A name is in full, less the file's own package.
    pub type_name: String,
    /// `repeated`, `required`, `optional` or nothing.
    pub label: String,
    pub oneof: Option<String>,
    pub json_name: String,
}

impl Language for Protobuf {
    fn name(&self) -> &'static str {
        NAME.id
    }

    fn version(&self) -> u32 {
        1
    }

    fn depth(&self) -> Depth {
        Depth::Schema
    }

    fn claim(&self, path: &str) -> Option<Claim> {
        catalog::claim(path, "proto", NAME)
    }

    fn session(&self) -> Option<Box<dyn Session>> {
        Some(Box::new(Catalogs {
            language: NAME.id,
            judge: breaks::judge,
        }))
    }
}

impl Parser for Protobuf {
    fn extract(&self, _: Dialect, bytes: &[u8], _: Option<&Facts>) -> Facts {
        read::read(&decode(bytes))
    }

    fn chunks(&self, facts: &Facts) -> Vec<Chunk> {
        Catalog::chunks(facts)
    }
}
