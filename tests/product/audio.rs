use std::sync::Arc;

use hearken::asr::{Beam, FirstPass, GreedyPass, Preprocessing, Recognizer, Scorer};
use hearken::audio::{Window, ms_of};
use hearken::transcript::Word;

use crate::support::*;

#[test]
fn every_promised_format_is_read() {
    let desk = Desk::new();
    let outputs = [
        "-ar 96000 -c:a pcm_s24le -write_bext 1 tapes/bwf.WAV",
        "-rf64 always tapes/rf64.wav",
        "-ar 8000 -c:a pcm_mulaw tapes/phone.wav",
        "-af volume=-60dB -c:a pcm_f32le tapes/faint.wav",
        "-ac 6 tapes/surround.flac",
        "-q:a 6 tapes/vbr.mp3",
        "tapes/vorbis.ogg",
        "tapes/opus.opus",
        "tapes/aac.m4a",
        "tapes/apple.aiff",
        "-ar 44100 tapes/windows.wma",
        "-f wav tapes/no-extension",
        "-f flac tapes/-y&%d:misnamed.mp3",
    ];
    outputs.iter().for_each(|output| desk.clip(MILL, output));
    for video in [
        "-c:v mpeg4 tapes/film.mp4",
        "-c:v mpeg4 tapes/film.mkv",
        "-c:v mpeg4 tapes/film.avi",
        "-ar 48000 tapes/film.mxf",
    ] {
        desk.ffmpeg(&[sample(MILL)], &format!("-f lavfi -i color=s=64x64 -t 5 {video}"));
    }
    let heard = desk.transcribe_tapes();
    assert_eq!(heard.len(), outputs.len() + 4);
    for words in heard {
        assert!(text_of(&words).contains("cotton mill when I was"), "{words:?}");
    }
}

#[test]
fn no_arrangement_of_channels_loses_speech() {
    let desk = Desk::new();
    let one_speaker = [
        "-af pan=stereo|c0=c0|c1=-1*c0",
        "-af pan=stereo|c0=0*c0|c1=c0",
        "-af pan=3.1|LFE=c0",
        "-af pan=stereo|c0=c0|c1=0.5*c0,adelay=0|12",
        "-f lavfi -i anoisesrc=r=22050:a=0.9:seed=1 -filter_complex amerge",
    ];
    for (index, arrangement) in one_speaker.iter().enumerate() {
        desk.ffmpeg(&[sample(MILL)], &format!("{arrangement} tapes/{index}.wav"));
    }
    let two = [sample(MILL), sample(LIBRARY)];
    desk.ffmpeg(&two, "-filter_complex [1]apad[b];[0][b]amerge tapes/at-once.wav");
    desk.ffmpeg(
        &two,
        "-filter_complex [0]apad[a];[1]adelay=19000,volume=0.1[b];[a][b]amerge tapes/in-turn.wav",
    );

    let heard: Vec<String> = desk.transcribe_tapes().iter().map(|words| text_of(words)).collect();
    for text in &heard[..one_speaker.len()] {
        assert!(word_errors(script(MILL), text) <= 5, "{text}");
    }
    for text in &heard[one_speaker.len()..] {
        for phrase in [
            "cotton mill when",
            "potatoes and milk",
            "opening of our new library",
            "for our grandchildren",
        ] {
            assert_eq!(text.matches(phrase).count(), 1, "{phrase} in {text}");
        }
    }

    desk.json(&["ingest", "tapes/0.wav", "--publish"]);
    let id = &desk.listed("recording")[0].1;
    desk.write("copy.mp3", desk.serve(&[]).get(&format!("/recordings/{id}/audio.mp3")).body);
    assert!(
        desk.run(&["transcribe", "copy.mp3"]).out.contains("cotton mill"),
        "the access copy cancels out"
    );
}

#[test]
fn digital_silence_changes_only_the_times() {
    let desk = Desk::new();
    desk.clip(SATELLITE, "-ar 16000 clip.wav");
    let delays: Vec<u32> = (0..=20).map(|step| step * 100).chain([14_000, 100_000]).collect();
    for delay in &delays {
        desk.ffmpeg(&[desk.path("clip.wav")], &format!("-af adelay={delay} tapes/{delay:06}.wav"));
    }
    let heard = desk.transcribe_tapes();
    assert!(text_of(&heard[0]).starts_with("Last night"));
    for (words, delay) in heard.iter().zip(delays) {
        assert_eq!(text_of(words), text_of(&heard[0]), "after {delay} ms");
        assert!(
            words.iter().zip(&heard[0]).all(|(word, first)| (word.1
                - first.1
                - f64::from(delay) / 1000.0)
                .abs()
                < 0.01)
        );
    }
}

#[test]
fn a_lone_word_is_found_at_its_time() {
    let desk = Desk::new();
    desk.ffmpeg(&[sample(LIBRARY)], "-t 0.5 -af adelay=14000 -t 14.5 word.wav");
    desk.ffmpeg(&[desk.path("word.wav")], "-af apad=pad_dur=3 tapes/alone.wav");
    desk.ffmpeg(
        &[sample(MILL), desk.path("word.wav")],
        "-filter_complex [0]atrim=0:4[a];[a][1]concat=v=0:a=1 tapes/later.wav",
    );
    for (words, time) in desk.transcribe_tapes().iter().zip([14.0, 18.0]) {
        let found = words.iter().find(|(word, _)| word.to_lowercase().starts_with("welcome"));
        assert!(found.is_some_and(|(_, start)| (start - time).abs() < 0.3), "{words:?}");
    }
}

#[test]
fn silence_and_noise_give_no_words() {
    let desk = Desk::new();
    for (name, source) in
        [("silence", "anullsrc"), ("hiss", "anoisesrc=c=pink:seed=2"), ("hum", "sine=60")]
    {
        desk.ffmpeg(&[], &format!("-f lavfi -i {source} -t 90 -ar 16000 tapes/{name}.flac"));
    }
    assert_eq!(desk.transcribe_tapes(), [[], [], []]);
}

#[test]
fn sentences_across_window_edges_are_heard_once() {
    let desk = Desk::new();
    let parts = [DROUGHT, MILL, SATELLITE, LIBRARY];
    // With its pauses taken out, no cut is a safe one.
    let breathless =
        "concat=n=4:v=0:a=1,silenceremove=stop_periods=-1:stop_duration=0.08:stop_threshold=-40dB";
    desk.ffmpeg(&parts.map(sample), &format!("-filter_complex {breathless} speech.wav"));
    for shift in [0, 2_300, 5_100, 9_700, 14_900] {
        let after_hiss = format!(
            "-f lavfi -i anoisesrc=r=22050:a=0.003:seed=3 -filter_complex [0]adelay={shift}[a];[a][1]amix=duration=first"
        );
        desk.ffmpeg(&[desk.path("speech.wav")], &format!("{after_hiss} tapes/{shift}.wav"));
    }
    let said = parts.map(script).join(" ");
    for words in desk.transcribe_tapes() {
        let text = text_of(&words);
        assert!(
            word_errors(&said, &text) <= 8 && words.len().abs_diff(said.split(' ').count()) <= 1,
            "{text}"
        );
        assert!(words.is_sorted_by(|a, b| a.1 <= b.1));
    }
}

/// The real model, except that in a long window it misses everything between two times.
struct Inattentive(Arc<dyn Recognizer>, std::ops::Range<u32>);

impl Recognizer for Inattentive {
    fn name(&self) -> &str {
        "inattentive"
    }

    fn recognize(&self, samples: &[f32]) -> FirstPass {
        let mut pass = self.0.recognize(samples);
        pass.words
            .retain(|word| ms_of(samples.len()) <= 15_000 || !self.1.contains(&word.start_ms));
        pass
    }

    fn search(&self, first_pass: &FirstPass, scorer: &mut dyn Scorer, beam: Beam) -> Vec<Word> {
        self.0.search(first_pass, scorer, beam)
    }
}

#[test]
fn speech_that_gave_no_words_is_decoded_again() {
    let samples = samples_of(&sample(SATELLITE));
    let window = Window { span_ms: 0..ms_of(samples.len()), voices: vec![samples] };
    for missed in [0..4_000, 4_000..11_000, 12_000..35_000, 0..35_000] {
        let text = hearken::transcript::text_of(
            &GreedyPass::new(&Inattentive(model(), missed.clone()), &window, Preprocessing::None)
                .plain()
                .words,
        );
        assert!(word_errors(script(SATELLITE), &text) <= 3, "{missed:?}: {text}");
    }
}

/// The model hears nothing in the whole of this, or in either half.
#[test]
fn voices_that_are_spliced_in_mid_sentence_are_all_heard() {
    let [mill, library] = [MILL, LIBRARY].map(|name| samples_of(&sample(name)));
    let samples = [&mill[..128_000], &library[..128_000], &mill[128_000..224_000]].concat();
    let window = Window { span_ms: 0..ms_of(samples.len()), voices: vec![samples] };
    let text = hearken::transcript::text_of(
        &GreedyPass::new(&*model(), &window, Preprocessing::None).plain().words,
    );
    for said in ["cotton mill", "whistle blew", "our new library", "a computer", "next to mine"] {
        assert_eq!(text.matches(said).count(), 1, "{said}: {text}");
    }
}

#[test]
fn a_playlist_dressed_as_audio_reads_nothing_else() {
    let desk = Desk::new();
    desk.clip(MILL, "secret.mp3");
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let hls = |target| {
        format!(
            "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:9,\n{target}\n#EXT-X-ENDLIST\n"
        )
    };
    desk.write("concat.wav", "ffconcat version 1.0\nfile secret.mp3\n");
    desk.write("local.m3u8", hls("secret.mp3".to_owned()));
    desk.write("remote.mp3", hls(format!("http://{}/a.mp3", listener.local_addr().unwrap())));
    let ran =
        desk.run(&["transcribe", "concat.wav", "local.m3u8", "remote.mp3", "concat:secret.mp3"]);
    assert_eq!((ran.code, ran.out.as_str(), ran.err.lines().count()), (1, "", 4), "{}", ran.err);
    assert!(ran.err.contains("concat.wav: a playlist"), "{}", ran.err);
    assert!(listener.accept().is_err());
}

#[test]
fn a_missing_ffmpeg_names_the_command_that_installs_it() {
    let ran = Ran::of(Desk::new().command(&["ingest", "tapes"]).env("PATH", ""));
    assert!(
        ran.code == 1
            && ran.err.contains("ffmpeg is not installed")
            && ran.err.contains("Install it with: "),
        "{}",
        ran.err
    );
}

#[test]
fn transcripts_of_files_with_one_name_do_not_overwrite_each_other() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/a.flac");
    desk.clip(LIBRARY, "tapes/a.wav");
    desk.json(&["transcribe", "--plain", "--format", "vtt", "--out", "out", "tapes"]);
    let read = |name| std::fs::read_to_string(desk.path(name)).unwrap();
    assert!(read("out/a.vtt").contains("cotton") && read("out/a-2.vtt").contains("library"));
    assert!(!desk.path("index").exists());
}

#[test]
fn times_follow_a_videos_clock_and_unused_tracks_are_named() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/a.wav");
    desk.ffmpeg(&[], "-f lavfi -i color=s=64x64:d=9 -itsoffset 3 -i tapes/a.wav -map 0 -map 1 -map 1 -c:v mpeg4 -c:a flac tapes/b.mkv");
    let heard = desk.transcribe_tapes();
    assert!((heard[1][2].1 - heard[0][2].1 - 3.0).abs() < 0.2, "{heard:?}");
    assert!(desk.run(&["transcribe", "tapes/b.mkv"]).err.contains("it has 2 sound tracks"));
}

#[test]
fn speakers_who_bleed_into_each_others_microphones_are_both_heard() {
    let desk = Desk::new();
    let bleed = "-filter_complex amerge,pan=stereo|c0=c0+0.15*c1|c1=c1+0.15*c0 both.wav";
    desk.ffmpeg(&[sample(SATELLITE), sample(MILL)], bleed);
    let text = desk.run(&["transcribe", "both.wav"]).out;
    assert!(
        ["gardens", "rocket", "cotton", "strike"].iter().all(|word| text.contains(word)),
        "{text}"
    );
}

#[test]
fn a_short_clip_that_starts_in_mid_word_is_heard() {
    let desk = Desk::new();
    desk.ffmpeg(&[sample(SATELLITE)], "-ss 13.88 -t 2.5 clip.wav");
    assert!(desk.run(&["transcribe", "clip.wav"]).out.contains("rocket may carry"));
}
