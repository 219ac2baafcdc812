//! Clips and their text, laid out for NeMo, Kaldi and Hugging Face's `audiofolder`.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::files::{delete_file, own_entries};
use crate::text::{plain_letters, tokens};

const CLIPS: &str = "clips";
const KALDI: &str = "kaldi";
const NEMO: &str = "nemo-manifest.json";
/// Also the record of which clips are Hearken's to replace. Each is listed there before it is written.
const METADATA: &str = "clips/metadata.jsonl";
const KALDI_FILES: [&str; 5] = ["wav.scp", "text", "utt2spk", "utt2dur", "spk2utt"];
/// Marks a folder whose clips may be replaced, and holds the terms on which they were gathered.
const MARK: &str = ".hearken-harvest";

pub struct Utterance<'a> {
    pub speaker: &'a str,
    /// Tells its recording from the others. Letters and digits only.
    pub recording: &'a str,
    pub start_ms: u32,
    pub text: &'a str,
    pub samples: &'a [f32],
}

struct Listed {
    speaker: String,
    text: String,
    seconds: f64,
}

pub struct Corpus {
    folder: PathBuf,
    rate: u32,
    /// By ID, which is Kaldi's order.
    listed: BTreeMap<String, Listed>,
}

impl Corpus {
    pub fn create(folder: &Path, rate: u32) -> Result<Self> {
        let begin = || {
            fs::create_dir_all(folder)?;
            let is_ours = folder.join(MARK).exists() || folder.read_dir()?.next().is_none();
            ensure!(is_ours, "it holds other files; name an empty folder");
            fs::File::options().create(true).append(true).open(folder.join(MARK))?;
            Ok(Self { folder: folder.canonicalize()?, rate, listed: BTreeMap::new() })
        };
        begin().with_context(|| format!("cannot write clips to {}", folder.display()))
    }

    /// Whether the folder holds a whole corpus that was finished with these `terms`.
    pub fn holds_one_of(&self, terms: &str) -> bool {
        fs::read_to_string(self.folder.join(MARK)).is_ok_and(|earlier| earlier == terms)
    }

    /// An earlier corpus is deleted once there is one to take its place, be that empty. It may hold
    /// what has been restricted since.
    fn make_room(&self) -> Result<()> {
        if self.listed.is_empty() {
            fs::write(self.folder.join(MARK), "")?;
            let [clips, kaldi, nemo, metadata] =
                [CLIPS, KALDI, NEMO, METADATA].map(|name| self.folder.join(name));
            let lines = fs::read_to_string(&metadata).unwrap_or_default();
            let rows = lines.lines().flat_map(serde_json::from_str::<Value>);
            let listed: HashSet<String> =
                rows.filter_map(|row| Some(row["file_name"].as_str()?.into())).collect();
            let mut earlier = own_entries(&clips, |name| listed.contains(name))?;
            earlier.extend(KALDI_FILES.map(|name| kaldi.join(name)));
            earlier.extend([nemo, metadata]);
            earlier.iter().try_for_each(|file| delete_file(file))?;
            [clips, kaldi].iter().try_for_each(fs::create_dir_all)?;
        }
        Ok(())
    }

    pub fn add(
        &mut self,
        &Utterance { speaker, recording, start_ms, text, samples }: &Utterance,
    ) -> Result<()> {
        self.make_room()?;
        // Kaldi wants speakers to sort as their utterances do, and "-" sorts before all that a name has.
        let speaker = plain_letters(speaker)
            .to_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let speaker = if speaker.trim_matches('_').is_empty() {
            recording.into()
        } else {
            format!("{speaker:.40}")
        };
        let id = format!("{speaker}-{recording}-{start_ms:010}");
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: self.rate,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let mut record =
            fs::File::options().create(true).append(true).open(self.folder.join(METADATA))?;
        record.write_all(format!("{}\n", json!({"file_name": format!("{id}.wav")})).as_bytes())?;
        let mut file = hound::WavWriter::create(self.clip(&id), format)?;
        samples
            .iter()
            .try_for_each(|sample| file.write_sample((sample * 32_767.0).round() as i16))?;
        file.finalize()?;
        let seconds = samples.len() as f64 / f64::from(self.rate);
        self.listed.insert(id, Listed { speaker, text: text.into(), seconds });
        Ok(())
    }

    fn clip(&self, id: &str) -> PathBuf {
        self.folder.join(CLIPS).join(format!("{id}.wav"))
    }

    /// Writes the manifests.
    pub fn finish(&self, terms: &str) -> Result<()> {
        self.make_room()?;
        let write = |name: &str, line: &dyn Fn(&String, &Listed) -> String| {
            fs::write(
                self.folder.join(name),
                String::from_iter(self.listed.iter().map(|(id, one)| line(id, one) + "\n")),
            )
        };
        let path = |id: &String| self.clip(id).display().to_string();
        write(NEMO, &|id, one| {
            json!({"audio_filepath": path(id), "duration": one.seconds, "text": one.text})
                .to_string()
        })?;
        write(METADATA, &|id, one| {
            json!({"file_name": format!("{id}.wav"), "transcription": one.text, "speaker": one.speaker}).to_string()
        })?;
        write("kaldi/wav.scp", &|id, _| format!("{id} {}", path(id)))?;
        write("kaldi/text", &|id, one| format!("{id} {}", tokens(&one.text).join(" ")))?;
        write("kaldi/utt2spk", &|id, one| format!("{id} {}", one.speaker))?;
        write("kaldi/utt2dur", &|id, one| format!("{id} {}", one.seconds))?;
        let mut by_speaker = BTreeMap::<_, Vec<&str>>::new();
        self.listed
            .iter()
            .for_each(|(id, one)| by_speaker.entry(&one.speaker).or_default().push(id));
        let lines =
            by_speaker.iter().map(|(speaker, ids)| format!("{speaker} {}\n", ids.join(" ")));
        fs::write(self.folder.join("kaldi/spk2utt"), String::from_iter(lines))?;
        Ok(fs::write(self.folder.join(MARK), terms)?)
    }
}
