//! Decoding the sound and cutting it into windows. Early stages read ahead, and no work is done twice.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::asr::{GreedyPass, Preprocessing, Recognizer};
use crate::audio::{Decoded, Window, Windows, ms_of};

#[derive(Clone, Copy)]
pub enum Sound<'a> {
    /// Remarks are made about `name`, by which the user knows it.
    File { path: &'a Path, name: &'a Path },
    /// Samples that are few enough for one window.
    Clip(&'a [f32]),
}

impl<'a> Sound<'a> {
    pub fn file(path: &'a Path) -> Self {
        Self::File { path, name: path }
    }
}

pub struct Segment {
    pub window: Arc<Window>,
    /// Set if an earlier stage has needed it.
    pub greedy: Option<GreedyPass>,
    pub preprocessing: Preprocessing,
}

impl Segment {
    pub fn into_greedy(self, recognizer: &dyn Recognizer) -> GreedyPass {
        self.greedy.unwrap_or_else(|| GreedyPass::new(recognizer, &self.window, self.preprocessing))
    }
}

pub struct Segments<'a> {
    pub name: &'a Path,
    /// Those that have been read, and not yet taken by [`Self::next`].
    pub ahead: VecDeque<Segment>,
    /// None for a clip.
    rest: Option<Windows>,
    pub declared_duration_ms: u32,
    preprocessing: Preprocessing,
}

pub fn open(sound: Sound, preprocessing: Preprocessing) -> Result<Segments> {
    let (name, ahead) = (Path::new("a clip"), VecDeque::new());
    let mut segments = Segments { name, ahead, rest: None, declared_duration_ms: 0, preprocessing };
    match sound {
        Sound::File { path, name } => {
            let windows = Windows::open(path)?;
            segments.declared_duration_ms = windows.declared_duration_ms().unwrap_or(0);
            (segments.name, segments.rest) = (name, Some(windows));
        }
        Sound::Clip(samples) => {
            segments.declared_duration_ms = ms_of(samples.len());
            segments
                .push(Window { span_ms: 0..ms_of(samples.len()), voices: vec![samples.into()] });
        }
    }
    Ok(segments)
}

impl Segments<'_> {
    fn push(&mut self, window: Window) {
        let preprocessing = self.preprocessing;
        self.ahead.push_back(Segment { window: window.into(), greedy: None, preprocessing });
    }

    /// Reads ahead as far as the segment of this number. False if the recording ends before it.
    pub fn reach(&mut self, number: usize) -> Result<bool> {
        while self.ahead.len() <= number
            && let Some(window) = self.rest.as_mut().map_or(Ok(None), Windows::next_window)?
        {
            self.push(window);
        }
        Ok(self.ahead.len() > number)
    }

    pub fn next(&mut self) -> Result<Option<Segment>> {
        self.reach(0)?;
        Ok(self.ahead.pop_front())
    }

    pub fn finish(self) -> Result<Decoded> {
        let duration_ms = self.declared_duration_ms;
        self.rest
            .map_or(Ok(Decoded { duration_ms, damage: None, notes: Vec::new() }), Windows::finish)
    }
}
