//! The encodings of record bodies: zstd around postcard, or around JSON for the wire's own types.

use std::any::type_name;
use std::cell::RefCell;
use std::fmt::Display;
use std::io;

use bytes::Bytes;
use codewake_ports::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};

/// Higher levels save a few percent on these bodies, for a good part of a sync's time.
const LEVEL: i32 = 1;

thread_local! {
    // Making a context costs more than compressing a typical body.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Bytes> {
    compress(&encode_plain(value)?)
}

/// `T` may be just the leading fields of what was encoded.
pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    decode_plain(&decompress(body)?)
}

pub(crate) fn encode_plain<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(unwritable::<T>)
}

pub(crate) fn decode_plain<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(unreadable::<T>)
}

pub(crate) fn encode_json<T: Serialize + ?Sized>(value: &T) -> Result<Bytes> {
    compress(&serde_json::to_vec(value).map_err(unwritable::<T>)?)
}

pub(crate) fn decode_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(&decompress(body)?).map_err(unreadable::<T>)
}

pub(crate) fn compress(bytes: &[u8]) -> Result<Bytes> {
    let compressed = COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.compress(bytes)
    });

    let compressed = compressed.map_err(|cause| Error::failed("cannot compress a body", cause))?;
    // The buffer was sized for the worst case, and a batch holds thousands of them.
    Ok(compressed.into_boxed_slice().into())
}

pub(crate) fn decompress(body: &[u8]) -> Result<Vec<u8>> {
    let bytes = match zstd::zstd_safe::get_frame_content_size(body) {
        Ok(Some(size)) => DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(body, size as usize)),
        _ => Err(io::Error::other("it has no zstd header")),
    };

    bytes.map_err(|cause| Error::failed("a stored body is damaged", cause))
}

fn unwritable<T: ?Sized>(cause: impl Display) -> Error {
    Error::failed(format_args!("cannot encode a {}", type_name::<T>()), cause)
}

pub(crate) fn unreadable<T>(cause: impl Display) -> Error {
    Error::failed(
        format_args!("a stored {} is damaged", type_name::<T>()),
        cause,
    )
}
