use hearken::asr::Recognizer;
use hearken::asr::parakeet::{Features, JOINT_WIDTH, MELS};
use hearken::transcript::text_of;
use serde::Deserialize;

use crate::support::*;

/// Made by `data/parakeet_reference.py`.
#[derive(Deserialize)]
struct Reference {
    recording: String,
    features: SomeFrames,
    encoded: SomeFrames,
    text: String,
}

#[derive(Deserialize)]
struct SomeFrames {
    count: usize,
    frames: Vec<(usize, Vec<f32>)>,
}

impl SomeFrames {
    /// The error of the worst frame, as a share of that frame's size.
    fn error_of(&self, found: &[f32], width: usize) -> f32 {
        assert_eq!(found.len(), self.count * width);
        let error = |(index, exact): &(usize, Vec<f32>)| {
            let difference: f32 =
                exact.iter().zip(&found[index * width..]).map(|(a, b)| (a - b).powi(2)).sum();
            (difference / exact.iter().map(|a| a * a).sum::<f32>()).sqrt()
        };
        self.frames
            .iter()
            .map(error)
            .fold(0.0, |worst, error| if error < worst { worst } else { error })
    }
}

#[test]
fn agrees_with_transformers_in_fp32() {
    let reference: Reference =
        serde_json::from_str(include_str!("../data/parakeet-reference.json")).unwrap();
    let samples = samples_of(&sample(&reference.recording));
    let features = reference.features.error_of(&Features::new().extract(&samples), MELS);
    let encoded = reference.encoded.error_of(&model().encode(&samples), JOINT_WIDTH);
    println!("features {features}, encoder {encoded}");
    assert!(features < 0.002 && encoded < 0.08);
    assert_eq!(text_of(&model().recognize(&samples).words), reference.text);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (model, samples) = (model(), samples_of(&sample(MILL)));
    let encode = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| model.encode(&samples))
    };
    assert!(encode(1) == encode(5));
}

#[test]
fn a_model_folder_is_prepared_once_and_a_damaged_cache_is_repaired() {
    let desk = Desk::new();
    let folder = model_source().files::<hearken::asr::parakeet::Parakeet>();
    desk.clip(MILL, "clip.wav");
    // Nothing listens at this hub, so every run has to do without it.
    let hub = format!(
        "http://{}",
        std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
    );
    let run = |folder: Option<&std::path::Path>| {
        let mut command = desk.command(&["transcribe", "clip.wav"]);
        command
            .env("HEARKEN_CACHE", desk.path("cache"))
            .env("HF_ENDPOINT", &hub)
            .env_remove("HEARKEN_MODEL");
        Ran::of(
            command.args(folder.iter().flat_map(|folder| ["--model".as_ref(), folder.as_os_str()])),
        )
    };
    assert!(run(None).err.contains("Run the command again to resume, or give --model a folder"));
    assert!(
        run(Some(&desk.path("tapes")))
            .err
            .contains("--model needs a folder with model.safetensors")
    );
    desk.write("tapes/model.safetensors", "cut off");
    assert!(run(Some(&desk.path("tapes"))).err.contains("is cut off or is not a safetensors file"));

    let first = run(Some(&folder));
    assert!(first.err.contains("Preparing") && first.out.contains("cotton mill"), "{}", first.err);
    let second = run(None);
    assert!(!second.err.contains("Preparing") && second.out == first.out, "{}", second.err);

    let files = std::fs::read_dir(desk.path("cache")).unwrap().map(|entry| entry.unwrap().path());
    let prepared = files.max_by_key(|path| path.metadata().unwrap().len()).unwrap();
    std::io::Write::write_all(
        &mut std::fs::File::options().write(true).open(prepared).unwrap(),
        b"damage",
    )
    .unwrap();
    let repaired = run(Some(&folder));
    assert!(repaired.err.contains("damaged") && repaired.out == first.out, "{}", repaired.err);
}
