//! A snapshot's image and engine state: one object for each layer, shared between snapshots.

use std::sync::Arc;

use codewake_engine::image::Image;
use codewake_engine::language::Languages;
use codewake_engine::layers::{Layer, OnDamage, Restack};
use codewake_engine::{Engine, Saving};
use codewake_ports::{Bytes, Error, Result, content_name, named_size};
use serde::{Deserialize, Serialize};

use crate::{RepoStore, RunPlan, StoredSnapshot};

/// The keys of two stacks, each from the bottom.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layers {
    /// The frozen graph, which is all that most queries read.
    pub image: Vec<String>,
    /// What else an engine is restored from.
    pub state: Vec<String>,
}

impl RepoStore {
    /// Stores what [`Engine::save`] gave, for an engine that stood on `base`.
    pub fn put_layers(&self, plan: &RunPlan, base: &Layers, saving: Saving) -> Result<Layers> {
        let mut objects = Vec::new();
        let mut restack = |base: &[String], Restack { kept, added }| {
            let added = added.map(|layer| {
                let key = plan.object_key(&content_name(&layer.stored()));
                objects.push((key.clone(), layer.stored()));
                key
            });
            base[..kept].iter().cloned().chain(added).collect()
        };
        let layers = Layers {
            image: restack(&base.image, saving.image),
            state: restack(&base.state, saving.state),
        };

        self.ports().objects.put_many(objects)?;
        Ok(layers)
    }

    /// Any later read of it that meets damage [raises](Error::raise) that.
    pub fn image(&self, snapshot: &StoredSnapshot) -> Result<Image> {
        let layers = self.open_layers(snapshot, &snapshot.layers.image)?;
        Error::catch(|| Ok(Image::open(layers)))
    }

    /// An engine at the snapshot's tree, with nothing parsed or linked. It too may raise damage.
    pub fn restore_engine(
        &self,
        languages: Languages,
        snapshot: &StoredSnapshot,
    ) -> Result<Engine> {
        let image = self.image(snapshot)?;
        let state = self.open_layers(snapshot, &snapshot.layers.state)?;
        Error::catch(|| Ok(Engine::restore(languages, image, state)))
    }

    /// They outlive the snapshot's time as the head by one sync, unless `gc` runs.
    fn open_layers(&self, snapshot: &StoredSnapshot, keys: &[String]) -> Result<Vec<Layer>> {
        let open = |(key, content): (&String, Option<Bytes>)| match content {
            Some(content) if named_size(key) == Some(content.len() as u64) => {
                let (repo, key) = (self.clone(), key.clone());
                let on_damage: OnDamage = Arc::new(move || repo.damaged(&key).raise());
                Ok(Layer::open(content, on_damage))
            }
            Some(_) => Err(self.damaged(key)),
            None => Err(self.missing(&format!("object {key}"), &snapshot.snapshot_id)),
        };

        let names = Vec::from_iter(keys.iter().map(String::as_str));
        let found = self.ports().objects.get_many(&names)?;
        keys.iter().zip(found).map(open).collect()
    }

    pub(crate) fn damaged(&self, key: &str) -> Error {
        self.report(Error::damaged(format_args!("object {key} is damaged")))
    }
}
