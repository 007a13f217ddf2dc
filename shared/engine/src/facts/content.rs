//! A language's own facts, which everything else stores and passes on without knowing their type.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;
use smol_str::SmolStr;

use crate::layers::Blob;

/// What a language makes of a file. Equal values must encode alike, so it holds no hash table.
pub trait Content: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Tells it from every other kind of content in what is stored.
    const TAG: &'static str;

    /// Bits of the language's own, by which a search of the whole program passes over most files
    /// without opening them.
    fn marks(&self) -> u8 {
        0
    }
}

type Value = Arc<dyn Any + Send + Sync>;

/// Content that stays encoded until its language first asks for it.
pub(super) struct Envelope {
    pub cover: Cover,
    /// Emptied as it is opened.
    encoded: Mutex<Encoded>,
    opened: OnceLock<Opened>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cover {
    tag: SmolStr,
    pub(super) marks: u8,
}

enum Encoded {
    Plain(Vec<u8>),
    Saved(Blob),
}

impl Encoded {
    const NOTHING: Self = Self::Plain(Vec::new());

    fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Plain(bytes) => bytes.into(),
            Self::Saved(blob) => blob.bytes().into(),
        }
    }
}

struct Opened {
    value: Value,
    encode: fn(&Value) -> Vec<u8>,
}

impl Opened {
    fn new<T: Content>(content: T) -> Self {
        Self {
            value: Arc::new(content),
            encode: |value| pack(value.downcast_ref::<T>().expect("the value beside it")),
        }
    }
}

impl Envelope {
    pub fn new<T: Content>(content: T) -> Self {
        Self {
            cover: Cover {
                tag: SmolStr::new_static(T::TAG),
                marks: content.marks(),
            },
            encoded: Encoded::NOTHING.into(),
            opened: Opened::new(content).into(),
        }
    }

    pub fn saved(cover: Cover, blob: Blob) -> Self {
        Self::unopened(cover, Encoded::Saved(blob))
    }

    fn unopened(cover: Cover, encoded: Encoded) -> Self {
        Self {
            cover,
            encoded: encoded.into(),
            opened: OnceLock::new(),
        }
    }

    pub fn open<T: Content>(&self) -> Option<&Value> {
        if self.cover.tag != T::TAG {
            return None;
        }
        if let Some(opened) = self.opened.get() {
            return Some(&opened.value);
        }

        let mut encoded = self.encoded.lock();
        let opened = (self.opened).get_or_init(|| Opened::new(unpack::<T>(&encoded.bytes())));
        *encoded = Encoded::NOTHING;
        Some(&opened.value)
    }

    pub fn encode(&self) -> Vec<u8> {
        let encoded = self.encoded.lock();
        match self.opened.get() {
            Some(opened) => (opened.encode)(&opened.value),
            None => encoded.bytes().into_owned(),
        }
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.cover, ByteBuf::from(self.encode())).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Envelope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (cover, bytes) = <(Cover, ByteBuf)>::deserialize(deserializer)?;
        Ok(Self::unopened(cover, Encoded::Plain(bytes.into_vec())))
    }
}

impl PartialEq for Envelope {
    fn eq(&self, other: &Self) -> bool {
        self.cover == other.cover && self.encode() == other.encode()
    }
}

impl fmt::Debug for Envelope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.cover.tag)
    }
}

fn pack(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("facts are plain data")
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> T {
    postcard::from_bytes(bytes).expect("bytes that this version packed")
}
