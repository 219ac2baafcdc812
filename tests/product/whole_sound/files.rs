//! Tracks, headers and formats.

use hearken::audio::{Decoder, SAMPLE_RATE, ms_of, peak, sound_hash, write_access_copy};

use super::*;

fn length_ms(desk: &Desk, name: &str) -> u32 {
    let decoder = Decoder::open(&desk.path(name), SAMPLE_RATE);
    decoder.and_then(Decoder::length_ms).unwrap_or_else(|cause| panic!("{name}: {cause:#}"))
}

#[test]
fn speech_on_a_second_track_is_heard_and_tells_tapes_apart() {
    let desk = Desk::new();
    tone_and_speech(&desk, MILL, 5, "tapes/mill.m4a");
    tone_and_speech(&desk, LIBRARY, 5, "tapes/library.m4a");
    tone_and_speech(&desk, SATELLITE, 1, "tapes/short-first-track.m4a");
    let film =
        "-f lavfi -i color=s=64x64 -f lavfi -i anullsrc=48000:cl=mono -map 1 -map 2 -map 0:a";
    desk.ffmpeg(&[sample(DROUGHT)], &format!("{film} -t 5 -ar 48000 tapes/film.mxf"));
    let added = desk.json(&["ingest", "--plain", "tapes"])["added"].clone();
    let added = added.as_array().unwrap();
    assert!(added.len() == 4 && added.iter().all(|one| one["damage"].is_null()), "{added:?}");
    for word in ["cotton", "library", "last night", "drought"] {
        assert_eq!(hits(&desk, word), 1, "{word}");
    }
}

#[test]
fn the_access_copy_has_the_speech_and_not_the_tone() {
    let desk = Desk::without_model();
    tone_and_speech(&desk, MILL, 5, "both.m4a");
    desk.ffmpeg(&[desk.path("both.m4a")], "-map 0:1 -c copy speech.m4a");
    let [both, speech] = ["both.m4a", "speech.m4a"]
        .map(|name| write_access_copy(&desk.path(name), &desk.path("copy.mp3")).unwrap());
    assert!(speech.iter().any(|peak| *peak > 60) && both.len() >= 100);
    assert!(both.iter().zip(&speech).all(|(a, b)| a.abs_diff(*b) <= 3), "{both:?} {speech:?}");
}

#[test]
fn a_track_that_starts_late_keeps_its_place() {
    let desk = Desk::without_model();
    for name in ["late.ts", "late.mkv", "late.m4a"] {
        let tracks = "-f lavfi -i sine=300:d=1 -itsoffset 2 -f lavfi -i sine=500:d=2 -map 0 -map 1";
        desk.ffmpeg(&[], &format!("{tracks} {name}"));
        let mut channels = vec![Vec::new(); 2];
        let mut decoder = Decoder::open(&desk.path(name), SAMPLE_RATE).unwrap();
        while decoder.read(SAMPLE_RATE, &mut channels).unwrap() > 0 {}
        let start = ms_of(channels[1].iter().position(|sample| *sample > 0.05).unwrap());
        assert!(start.abs_diff(2_000) < 60, "{name}: {start}");
        assert!(peak(&channels[0][..SAMPLE_RATE]) > 0.1 && channels[0].len() == channels[1].len());
    }
}

#[test]
fn sound_past_a_stale_header_is_read_and_the_tags_after_it_are_not() {
    let desk = Desk::without_model();
    let title = "x".repeat(3_000);
    for (options, name) in [
        ("-c:a pcm_s24le -ac 2", "a.wav"),
        ("-c:a adpcm_ima_wav", "adpcm.wav"),
        ("-rf64 always", "rf64.wav"),
        ("-c:a pcm_s16le", "a.w64"),
        ("-write_id3v2 1", "a.aiff"),
        ("-c:a pcm_s16be", "a.caf"),
    ] {
        // The header of a shorter take, which differs only in its lengths, goes over that of the whole.
        for (seconds, take) in [(1, "short"), (5, "whole")] {
            let tagged = format!("{options} -metadata title={title}");
            desk.ffmpeg(&[sample(MILL)], &format!("-t {seconds} {tagged} {take}-{name}"));
        }
        let [short, mut stale] =
            ["short", "whole"].map(|take| read(&desk, &format!("{take}-{name}")));
        stale[..4_000].copy_from_slice(&short[..4_000]);
        if name == "a.wav" {
            stale.extend([b"iXML", &3_000_u32.to_le_bytes(), title.as_bytes()].concat());
        }
        desk.write(name, stale);
        let whole = desk.path(&format!("whole-{name}"));
        assert_eq!(samples_of(&desk.path(name)).len(), samples_of(&whole).len(), "{name}");
        assert_eq!(sound_hash(&desk.path(name)).unwrap(), sound_hash(&whole).unwrap(), "{name}");
    }
    model();
    let ran = desk.run(&["ingest", "--plain", "a.wav"]);
    assert!(ran.code == 0 && ran.err.contains("header understates its length"), "{}", ran.err);
    assert_eq!(hits(&desk, "fourteen"), 1);
}

#[test]
fn a_change_of_layout_or_rate_adds_no_time() {
    let desk = Desk::without_model();
    for (parts, kind) in [
        (["-ar 48000 -ac 2", "-ar 48000 -ac 6", "-ar 48000 -ac 2"], "ac3"),
        (["-ar 44100", "-ar 22050", "-ar 48000 -ac 2"], "mp3"),
    ] {
        let part = |options| {
            desk.ffmpeg(
                &[],
                &format!("-f lavfi -i sine=d=1 -af adelay=2000:all=1 {options} part.{kind}"),
            );
            read(&desk, &format!("part.{kind}"))
        };
        desk.write("joined", parts.map(part).concat());
        let samples = samples_of(&desk.path("joined"));
        assert!(ms_of(samples.len()).abs_diff(9_000) < 300, "{kind}: {}", ms_of(samples.len()));
        let middles = samples.chunks_exact(SAMPLE_RATE).map(|second| &second[6_000..10_000]);
        let sounding: Vec<bool> = middles.map(|middle| peak(middle) > 0.02).collect();
        assert_eq!(sounding[..8], [false, false, true].repeat(3)[..8], "{kind}");
    }
}

#[test]
fn a_gap_in_the_sound_is_silence_and_no_damage() {
    let desk = Desk::without_model();
    let film = "-f lavfi -i color=s=32x32:r=2:d=5 ";
    for (picture, gap_s, name) in [(film, 3, "a.mkv"), ("", 3, "a.ts"), ("", 40, "long.ts")] {
        let jump = format!("-af asetpts=PTS+gte(T\\,1)*{gap_s}/TB");
        desk.ffmpeg(&[], &format!("{picture}-f lavfi -i sine=d=2 {jump} {name}"));
        let (mut decoder, mut sound) =
            (Decoder::open(&desk.path(name), SAMPLE_RATE).unwrap(), [Vec::new()]);
        while decoder.read(SAMPLE_RATE, &mut sound).unwrap() > 0 {}
        assert_eq!(decoder.finish().unwrap().damage, None, "{name}");
        let seconds = sound[0].chunks(SAMPLE_RATE).filter_map(|second| second.get(4_000..12_000));
        let sounding = seconds.enumerate().filter(|(_, middle)| peak(middle) > 0.02);
        assert_eq!(Vec::from_iter(sounding.map(|(at, _)| at)), [0, gap_s + 1], "{name}");
    }
}

#[test]
fn files_that_were_joined_are_read_to_the_last_or_reported() {
    let desk = Desk::without_model();
    let part = |seconds: u32, options: &str, kind: &str| {
        desk.ffmpeg(&[sample(MILL)], &format!("-t {seconds} {options} part.{kind}"));
        (read(&desk, &format!("part.{kind}")), samples_of(&desk.path(&format!("part.{kind}"))))
    };
    for (options, kind) in [
        ("-c:a pcm_s24le", "wav"),
        ("-rf64 always", "wav"),
        ("-write_id3v2 1", "aiff"),
        ("-c:a pcm_s16be", "caf"),
    ] {
        let parts = [2, 1, 3].map(|seconds| part(seconds, &format!("-ar 16000 {options}"), kind));
        let (files, sounds): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        desk.write("joined", files.concat());
        assert!(samples_of(&desk.path("joined")) == sounds.concat(), "{options}");
    }
    desk.write("joined", [part(2, "-ar 8000", "wav").0, part(2, "-ar 16000", "wav").0].concat());
    let mut decoder = Decoder::open(&desk.path("joined"), SAMPLE_RATE).unwrap();
    while decoder.read(SAMPLE_RATE, &mut [Vec::new()]).unwrap() > 0 {}
    assert!(decoder.finish().unwrap().damage.unwrap().contains("another file is joined"));
}

#[test]
fn rarer_formats_are_read_and_bare_samples_are_refused() {
    let desk = Desk::without_model();
    for output in [
        "-f lavfi -i color=s=720x576:d=1 -ar 48000 a.gxf",
        "a.wtv",
        "-ar 8000 a.gsm",
        "a.ircam",
        "-f latm a.loas",
        "a.nut",
        "a.sox",
        "-ar 16000 a.g722",
        "-c:a ac3 -ar 48000 a.spdif",
    ] {
        desk.ffmpeg(&[], &format!("-f lavfi -i sine=d=1 {output}"));
        let name = output.rsplit(' ').next().unwrap();
        // GXF is written in whole packets of 32,768 samples.
        let written_ms = if name == "a.gxf" { 1_365 } else { 1_000 };
        assert!(length_ms(&desk, name).abs_diff(written_ms) < 200, "{name}");
    }

    // ffmpeg cannot write DSDIFF. This is a second of its idle pattern.
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u64).to_be_bytes(), body].concat();
    let properties = [
        b"SND ".to_vec(),
        chunk(b"FS  ", &2_822_400_u32.to_be_bytes()),
        chunk(b"CHNL", b"\0\x01C   "),
        chunk(b"CMPR", b"DSD \0\0"),
    ];
    let form = [
        b"DSD ".to_vec(),
        chunk(b"FVER", &[1, 5, 0, 0]),
        chunk(b"PROP", &properties.concat()),
        chunk(b"DSD ", &vec![0x69; 352_800]),
    ];
    desk.write("a.dff", chunk(b"FRM8", &form.concat()));
    assert!(length_ms(&desk, "a.dff").abs_diff(1_000) < 20);

    desk.clip(MILL, "-ar 8000 phone.ul");
    assert!(sound_hash(&desk.path("phone.ul")).unwrap_err().to_string().contains("bare samples"));
}

#[test]
fn no_word_is_invented_where_speech_runs_to_the_end_and_none_is_lost() {
    let desk = Desk::new();
    std::fs::copy(sample(MILL), desk.path("tapes/a.mp3")).unwrap();
    desk.ffmpeg(&[sample(SATELLITE)], "-ss 12 tapes/b.wav");
    std::fs::copy(sample(DROUGHT), desk.path("tapes/c.mp3")).unwrap();
    // Quiet follows the speech in one, and the other truly ends with the word that is often invented.
    desk.ffmpeg(&[sample(MILL)], "-af atrim=0:3.6,apad -t 4 tapes/d.wav");
    desk.ffmpeg(&[sample(MILL)], "-t 6.6 tapes/e.wav");
    let endings = ["and milk.", "the moon.", "it can.", "years old.", "morning, and"];
    let tapes = ["a.mp3", "b.wav", "c.mp3", "d.wav", "e.wav"];
    for ((words, tape), ending) in desk.transcribe_tapes().iter().zip(tapes).zip(endings) {
        let plain = desk.run(&["transcribe", "--plain", &format!("tapes/{tape}")]).out;
        for text in [plain.trim_end(), &text_of(words)] {
            assert!(text.ends_with(ending) || text.ends_with(&format!("{ending}.")), "{text}");
        }
    }
}
