//! The encodings of record bodies: zstd around postcard, or around JSON for the wire's own types.
//! What lasts only for a run gets LZ4, which costs far less on a small body.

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
    compress(&postcard::to_stdvec(value).map_err(|cause| unwritable::<T>(cause))?)
}

/// `T` may be just the leading fields of what was encoded.
pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    postcard::from_bytes(&decompress(body)?).map_err(|cause| unreadable::<T>(cause))
}

pub(crate) fn encode_passing<T: Serialize>(value: &T) -> Result<Bytes> {
    let bytes = postcard::to_stdvec(value).map_err(|cause| unwritable::<T>(cause))?;
    Ok(lz4_flex::compress_prepend_size(&bytes)
        .into_boxed_slice()
        .into())
}

/// The caller has checked `body` against its checksum, since the size in it is trusted.
pub(crate) fn decode_passing<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let bytes =
        lz4_flex::decompress_size_prepended(body).map_err(|cause| unreadable::<T>(cause))?;
    postcard::from_bytes(&bytes).map_err(|cause| unreadable::<T>(cause))
}

pub(crate) fn encode_json<T: Serialize + ?Sized>(value: &T) -> Result<Bytes> {
    compress(&serde_json::to_vec(value).map_err(|cause| unwritable::<T>(cause))?)
}

pub(crate) fn decode_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    serde_json::from_slice(&decompress(body)?).map_err(|cause| unreadable::<T>(cause))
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

fn unreadable<T>(cause: impl Display) -> Error {
    Error::failed(
        format_args!("a stored {} is damaged", type_name::<T>()),
        cause,
    )
}
