//! What int8 costs: one greedy pass over the same windows by Hearken and by `transformers` in fp32.

mod common;

use std::fs;

use anyhow::Result;
use common::{python, recordings, result_of, score};
use hearken::asr::Recognizer;
use hearken::asr::parakeet::Parakeet;
use hearken::audio::Windows;
use hearken::nn::ModelSource;
use hearken::transcript::text_of;

fn main() -> Result<()> {
    let model = ModelSource::from_environment(None)?.load::<Parakeet>(&mut |_| ())?;
    println!("| Set | fp32 WER / TER | {} |\n|---|---|---|", model.name());
    for set in ["historical", "worn"] {
        let scratch = tempfile::tempdir()?;
        let mut windows = Vec::new();
        for file in recordings(set)? {
            let mut cutter = Windows::open(&file)?;
            while let Some(window) = cutter.next_window()? {
                for voice in window.voices {
                    let path = scratch.path().join(format!("{}.f32", windows.len()));
                    fs::write(&path, bytemuck::cast_slice(&voice))?;
                    fs::write(
                        path.with_extension("int8"),
                        text_of(&model.recognize(&voice).words),
                    )?;
                    windows.push((file.clone(), path));
                }
            }
        }
        result_of(
            python("tests/data/parakeet_reference.py")
                .arg("text")
                .args(windows.iter().map(|(_, path)| path)),
        )?;

        let score_of = |precision: &str| {
            let folder = scratch.path().join(precision);
            fs::create_dir(&folder)?;
            for parts in windows.chunk_by(|a, b| a.0 == b.0) {
                let texts = parts
                    .iter()
                    .map(|(_, path)| fs::read_to_string(path.with_extension(precision)));
                let name =
                    folder.join(parts[0].0.file_name().unwrap_or_default()).with_extension("txt");
                fs::write(name, texts.collect::<Result<Vec<_>, _>>()?.join(" "))?;
            }
            score(&folder)
        };
        println!("| {set} | {} | {} |", score_of("fp32")?, score_of("int8")?);
    }
    Ok(())
}
