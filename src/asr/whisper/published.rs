//! The sizes of Whisper that Hearken can fetch.

use std::convert::Infallible;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;

use super::Whisper;
use crate::files::download::RemoteFile;
use crate::nn::{ModelSource, Preparation, Published};

pub const SETTINGS: &str = "generation_config.json";
const CHECKPOINT: &str = "model.safetensors";

/// Which Whisper to run.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Size {
    Tiny,
    Base,
    Small,
    #[default]
    Turbo,
    /// Any multilingual Whisper, as Transformers saves it.
    Folder(PathBuf),
}

impl FromStr for Size {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name.to_lowercase().as_str() {
            "tiny" => Self::Tiny,
            "base" => Self::Base,
            "small" => Self::Small,
            "turbo" | "large-v3-turbo" => Self::Turbo,
            _ => Self::Folder(name.into()),
        })
    }
}

impl Size {
    /// Fetches and prepares it if need be, with the cache and the hub of `source`.
    pub fn load(
        &self,
        source: &ModelSource,
        report: &mut dyn FnMut(Preparation),
    ) -> Result<Whisper> {
        self.source(source).load_as(&self.published(), report)
    }

    /// The model, if an earlier run has prepared it.
    pub fn ready(&self, source: &ModelSource) -> Result<Option<Whisper>> {
        self.source(source).ready_as(&self.published())
    }

    fn source(&self, source: &ModelSource) -> ModelSource {
        let folder = if let Self::Folder(folder) = self { Some(folder.clone()) } else { None };
        ModelSource { folder, ..source.clone() }
    }

    pub fn published(&self) -> Published {
        match self {
            Self::Tiny => TINY,
            Self::Base => BASE,
            Self::Small => SMALL,
            Self::Turbo => TURBO,
            // A copy of one of those goes by its name, and so serves later runs without the folder.
            Self::Folder(folder) => {
                let size = folder.join(CHECKPOINT).metadata().map_or(0, |file| file.len());
                let mut known = [TINY, BASE, SMALL, TURBO].into_iter();
                let other = Published { repository: "openai/whisper", ..TURBO };
                known.find(|model| model.checkpoint.size == size).unwrap_or(other)
            }
        }
    }
}

/// Each file is a size and a hash.
const fn published(
    repository: &'static str,
    revision: &'static str,
    [checkpoint, tokenizer, settings]: [(u64, &'static str); 3],
) -> Published {
    const fn file(name: &'static str, (size, sha256): (u64, &'static str)) -> RemoteFile<'static> {
        RemoteFile { name, size, sha256 }
    }
    Published {
        purpose: "Whisper model",
        option: "--whisper",
        repository,
        revision,
        checkpoint: file(CHECKPOINT, checkpoint),
        tokenizer: file("tokenizer.json", tokenizer),
        settings: Some(file(SETTINGS, settings)),
        cache_format: 1,
    }
}

const FIRST_TOKENIZER: (u64, &str) =
    (2_480_466, "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566");

const TINY: Published = published(
    "openai/whisper-tiny",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    [
        (151_061_672, "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395"),
        FIRST_TOKENIZER,
        (3_747, "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512"),
    ],
);

const BASE: Published = published(
    "openai/whisper-base",
    "e37978b90ca9030d5170a5c07aadb050351a65bb",
    [
        (290_403_936, "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b"),
        FIRST_TOKENIZER,
        (3_807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
    ],
);

const SMALL: Published = published(
    "openai/whisper-small",
    "973afd24965f72e36ca33b3055d56a652f456b4d",
    [
        (966_995_080, "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b"),
        FIRST_TOKENIZER,
        (3_868, "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53"),
    ],
);

pub const TURBO: Published = published(
    "openai/whisper-large-v3-turbo",
    "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
    [
        (1_617_824_864, "542566a422ae4f3fd23f1ba11add198fca01bbf82e66e6a2857b3f608b1eb9d1"),
        (2_710_337, "297b13372ac43916285644fb9687add3cc62ee2a1adb60da3dc25cc94c1871fd"),
        (3_772, "cce11bfe3aaa6ae9e072ea2637caaec8795e68d9b67e655a5af16ee509681a4c"),
    ],
);
