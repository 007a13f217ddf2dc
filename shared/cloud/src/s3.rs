//! Objects in an S3 bucket.

use std::fs::File;
use std::io::Write as _;
use std::path::Path;
use std::sync::LazyLock;

use aws_sdk_s3::Client;
use aws_sdk_s3::config::RequestChecksumCalculation;
use aws_sdk_s3::error::SdkError;
use aws_sdk_s3::operation::get_object::GetObjectError;
use aws_sdk_s3::primitives::{ByteStream, Length};
use aws_sdk_s3::types::{CompletedMultipartUpload, CompletedPart, Object};
use codewake_ports::{Bytes, Error, ObjectInfo, Objects, Result, check_object_key};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::aws;
use crate::settings::{Settings, variable};

/// Anything larger goes in parts of this size, so that a failure repeats only one of them.
const PART_BYTES: u64 = 16 << 20;

const REQUESTS_AT_ONCE: usize = 16;

pub struct S3Objects {
    /// Reading the AWS configuration takes time, and many commands and one stage touch no object.
    client: LazyLock<Client>,
    bucket: String,
    prefix: String,
}

/// What to upload. Any range of it can be read again for a retry.
enum Content<'a> {
    Memory(Bytes),
    File { path: &'a Path, size: u64 },
}

impl Content<'_> {
    fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { size, .. } => *size,
        }
    }

    async fn part(&self, index: u64) -> Result<ByteStream> {
        let start = index * PART_BYTES;
        let end = self.size().min(start + PART_BYTES);
        match self {
            Self::Memory(bytes) => Ok(bytes.slice(start as usize..end as usize).into()),
            Self::File { path, .. } => ByteStream::read_from()
                .path(path)
                .offset(start)
                .length(Length::Exact(end - start))
                .buffer_size(1 << 16)
                .build()
                .await
                .map_err(|cause| Error::failed(path.display(), aws::describe(&cause))),
        }
    }
}

impl S3Objects {
    pub fn new(settings: &Settings) -> Self {
        Self {
            client: LazyLock::new(client),
            bucket: settings.bucket.clone(),
            prefix: settings.key_prefix.clone(),
        }
    }

    fn run<F: Future>(&self, requests: F) -> F::Output {
        // Making the client blocks too, which it may not do inside the requests.
        LazyLock::force(&self.client);
        aws::block_on(requests)
    }

    fn full_key(&self, key: &str) -> Result<String> {
        check_object_key(key)?;
        Ok([&self.prefix, key].concat())
    }

    /// Keys and sizes were checked here, so whatever S3 refuses is no fault of the work in hand.
    fn outage(&self, cause: impl std::error::Error + 'static) -> Error {
        Error::unavailable(
            format_args!("S3 bucket {}", self.bucket),
            aws::describe(&cause),
        )
    }

    async fn store(&self, key: &str, content: Content<'_>) -> Result<()> {
        let key = self.full_key(key)?;
        if content.size() > PART_BYTES {
            return self.store_in_parts(&key, &content).await;
        }

        let request = self.client.put_object().bucket(&self.bucket).key(key);
        let request = request.body(content.part(0).await?);
        request.send().await.map_err(|cause| self.outage(cause))?;
        Ok(())
    }

    async fn store_in_parts(&self, key: &str, content: &Content<'_>) -> Result<()> {
        let request = self.client.create_multipart_upload();
        let started = request.bucket(&self.bucket).key(key).send().await;
        let started = started.map_err(|cause| self.outage(cause))?;
        let upload = started.upload_id().unwrap_or_default();

        let result = self.send_parts(key, upload, content).await;
        if result.is_err() {
            let request = self.client.abort_multipart_upload().upload_id(upload);
            // The bucket's lifecycle rule clears what this cannot.
            let _ = request.bucket(&self.bucket).key(key).send().await;
        }
        result
    }

    async fn send_parts(&self, key: &str, upload: &str, content: &Content<'_>) -> Result<()> {
        let indexes = 0..content.size().div_ceil(PART_BYTES);
        let parts = concurrently(indexes, |index| async move {
            let number = index as i32 + 1;
            let request = self.client.upload_part().bucket(&self.bucket).key(key);
            let request = request.upload_id(upload).part_number(number);
            let request = request.body(content.part(index).await?).customize();
            // The upload was started without a checksum algorithm, so its parts may name none.
            let unchecked = aws_sdk_s3::Config::builder()
                .request_checksum_calculation(RequestChecksumCalculation::WhenRequired);
            let sent = request.config_override(unchecked).send().await;

            let tag = sent.map_err(|cause| self.outage(cause))?.e_tag;
            let part = CompletedPart::builder().part_number(number).set_e_tag(tag);
            Ok(part.build())
        });
        let parts = CompletedMultipartUpload::builder().set_parts(Some(parts.await?));

        let request = self.client.complete_multipart_upload().upload_id(upload);
        let request = request.multipart_upload(parts.build());
        let completed = request.bucket(&self.bucket).key(key).send().await;
        completed.map(drop).map_err(|cause| self.outage(cause))
    }

    async fn open(&self, key: &str) -> Result<Option<ByteStream>> {
        let request = self.client.get_object().bucket(&self.bucket);
        match request.key(self.full_key(key)?).send().await {
            Ok(object) => Ok(Some(object.body)),
            Err(SdkError::ServiceError(refusal))
                if matches!(refusal.err(), GetObjectError::NoSuchKey(_)) =>
            {
                Ok(None)
            }
            Err(cause) => Err(self.outage(cause)),
        }
    }

    fn info(&self, object: &Object) -> Option<ObjectInfo> {
        Some(ObjectInfo {
            key: object.key()?.strip_prefix(&self.prefix)?.to_owned(),
            size: object.size()?.cast_unsigned(),
        })
    }
}

impl Objects for S3Objects {
    fn put_many(&self, objects: Vec<(String, Bytes)>) -> Result<()> {
        self.run(concurrently(objects, |(key, content)| async move {
            self.store(&key, Content::Memory(content)).await
        }))?;
        Ok(())
    }

    fn get_many(&self, keys: &[&str]) -> Result<Vec<Option<Bytes>>> {
        self.run(concurrently(keys, |key| async move {
            let Some(body) = self.open(key).await? else {
                return Ok(None);
            };
            let content = body.collect().await.map_err(|cause| self.outage(cause))?;
            Ok(Some(content.into_bytes()))
        }))
    }

    fn upload(&self, key: &str, path: &Path) -> Result<()> {
        let unreadable = |cause| Error::failed(path.display(), cause);
        let size = path.metadata().map_err(unreadable)?.len();
        self.run(self.store(key, Content::File { path, size }))
    }

    fn download(&self, key: &str, destination: &Path) -> Result<bool> {
        let Some(mut body) = self.run(self.open(key))? else {
            return Ok(false);
        };

        let unwritable = |cause| Error::failed(destination.display(), cause);
        let mut file = File::create(destination).map_err(unwritable)?;
        while let Some(bytes) = self
            .run(body.try_next())
            .map_err(|cause| self.outage(cause))?
        {
            file.write_all(&bytes).map_err(unwritable)?;
        }
        Ok(true)
    }

    fn list(&self, prefix: &str) -> Result<Vec<ObjectInfo>> {
        let request = self.client.list_objects_v2().bucket(&self.bucket);
        let request = request.prefix([&self.prefix, prefix].concat());
        let pages = self.run(request.into_paginator().send().try_collect());
        let pages = pages.map_err(|cause| self.outage(cause))?;

        let objects = pages.iter().flat_map(|page| page.contents());
        let mut objects: Vec<_> = objects.filter_map(|object| self.info(object)).collect();
        objects.sort_by(|left, right| left.key.cmp(&right.key));
        Ok(objects)
    }

    fn delete(&self, keys: &[&str]) -> Result<()> {
        self.run(concurrently(keys, |key| async move {
            let request = self.client.delete_object().bucket(&self.bucket);
            let deleted = request.key(self.full_key(key)?).send().await;
            deleted.map(drop).map_err(|cause| self.outage(cause))
        }))?;
        Ok(())
    }
}

fn client() -> Client {
    let mut config = aws_sdk_s3::config::Builder::from(aws::config());

    // Other servers that speak S3 rarely have a host name for each bucket, or every checksum.
    if aws::config().endpoint_url().is_some() || variable("AWS_ENDPOINT_URL_S3").is_some() {
        config = config
            .force_path_style(true)
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired);
    }
    Client::from_conf(config.build())
}

/// Answers in the order of the items, and stops at the first error.
async fn concurrently<I: IntoIterator, T, F: Future<Output = Result<T>>>(
    items: I,
    request: impl FnMut(I::Item) -> F,
) -> Result<Vec<T>> {
    let requests = stream::iter(items).map(request);
    requests.buffered(REQUESTS_AT_ONCE).try_collect().await
}
