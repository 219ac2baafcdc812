//! Getting all the speech out of a stretch of samples, with further tries where some is skipped.

use std::cell::RefCell;
use std::ops::Range;

use super::spelling::unmarked;
use super::{FirstPass, Recognizer};
use crate::audio::{Levels, ms_of, peak, samples_in};
use crate::text::folded;
use crate::transcript::Word;

/// Nothing shorter holds a word.
const SHORTEST_WORD: usize = samples_in(150);
/// A gap between words is suspect when it is this long and holds this much sound.
const SUSPECT_GAP: usize = samples_in(2_000);
const SUSPECT_SOUND: usize = samples_in(1_000);
/// Kept around the sound that is decoded again.
const MARGIN: usize = samples_in(400);
const RETRIES: u32 = 2;
/// Music and noise give a word or two on another try. So many are speech that was skipped.
const SKIPPED_SPEECH: usize = 4;
/// A clip up to this long that starts in mid-word may give nothing, unless quiet comes before it.
const SHORT_CLIP: usize = samples_in(8_000);
const LEAD_MS: u32 = 300;
/// What is heard only on another try must be heard clearly, or applause turns into words.
const RETRY_CONFIDENCE: f32 = 0.6;
/// A word that starts this near the end of the sound may be only what the model expects to come next.
const BRINK_MS: u32 = 500;
/// The same for a word that leaves its sentence unfinished.
const UNFINISHED_BRINK_MS: u32 = 1_500;
/// So much of the end is heard again to find out.
const ENDING: usize = samples_in(4_000);
/// The ways to frame it: whether it starts between two words, and the quiet before and after it.
/// The model often gives nothing for one of them.
const FRAMINGS: [(bool, u32, u32); 3] =
    [(true, LEAD_MS, 1_000), (false, 0, 1_000), (true, LEAD_MS, 2_000)];
/// The model is less sure than this of the last word that it invents, and of one before that. Surer
/// words stay, as a second try may also stop too soon.
const INVENTED_CONFIDENCE: [f32; 2] = [0.95, 0.6];
/// Two tries put the start of one word no further apart.
const SAME_WORD_MS: u32 = 500;

/// One try at a stretch of samples.
#[derive(Default)]
pub struct Attempt {
    stretch: Range<usize>,
    /// The quiet that was put before the stretch.
    lead_ms: u32,
    pub pass: FirstPass,
    /// Other tries that found speech in its gaps.
    retries: Vec<Attempt>,
    /// Set if the model went on after the speech.
    ending: Option<Ending>,
}

/// Where the speech in a stretch truly stops.
struct Ending {
    /// Words that start from here on were invented.
    cut_ms: u32,
    /// The last that was said, with the punctuation that it has when nothing follows.
    word: String,
}

impl Ending {
    /// Every search of the same encoded sound may invent the same words, so each is cut.
    fn cut(&self, words: &mut Vec<Word>) {
        words.retain(|word| word.start_ms < self.cut_ms);
        if let Some(last) = words.last_mut().filter(|last| folded(&last.text) == folded(&self.word))
        {
            last.text.replace_range(unmarked(&last.text).., &self.word[unmarked(&self.word)..]);
        }
    }
}

impl Attempt {
    fn span_ms(&self) -> Range<u32> {
        ms_of(self.stretch.start)..ms_of(self.stretch.end)
    }

    fn plain_words(&self) -> Vec<Word> {
        self.with_retries(&|pass| pass.words.clone())
    }

    fn is_clear(&self) -> bool {
        let words = self.plain_words();
        let confidence: f32 = words.iter().map(|word| word.confidence).sum();
        !words.is_empty() && confidence >= RETRY_CONFIDENCE * words.len() as f32
    }

    /// `words` from other searches, less any that they only guess after the last that this one heard.
    pub fn without_guessed_end(&self, mut words: Vec<Word>) -> Vec<Word> {
        let heard_ms = self.plain_words().last().map_or(u32::MAX, |word| word.end_ms);
        let from_ms = heard_ms.max(self.span_ms().end.saturating_sub(UNFINISHED_BRINK_MS));
        let is_guess =
            |word: &mut Word| word.start_ms >= from_ms && word.confidence < RETRY_CONFIDENCE;
        while words.pop_if(is_guess).is_some() {}
        words
    }

    /// Its words, with those of each retry in place of any in the gap that it filled.
    pub fn with_retries(&self, decode: &dyn Fn(&FirstPass) -> Vec<Word>) -> Vec<Word> {
        let mut words = decode(&self.pass);
        self.ending.iter().for_each(|ending| ending.cut(&mut words));
        for word in &mut words {
            word.start_ms = word.start_ms.saturating_sub(self.lead_ms);
            word.end_ms = word.end_ms.saturating_sub(self.lead_ms).max(word.start_ms + 1);
        }
        let mut words = shifted(words, self.span_ms());
        for retry in &self.retries {
            let (found, span) = (retry.with_retries(decode), retry.span_ms());
            words.retain(|word| !span.contains(&word.start_ms.midpoint(word.end_ms)));
            let place = words.partition_point(|word| word.start_ms < span.start);
            words.splice(place..place, found);
        }
        words
    }
}

/// Retimes words that were timed from the start of `span_ms`.
pub fn shifted(mut words: Vec<Word>, span_ms: Range<u32>) -> Vec<Word> {
    for word in &mut words {
        word.start_ms = (span_ms.start + word.start_ms).min(span_ms.end - 1);
        word.end_ms = (span_ms.start + word.end_ms).min(span_ms.end);
    }
    words
}

/// Runs a recogniser over stretches of some samples.
pub struct Retrier<'a> {
    recognizer: &'a dyn Recognizer,
    samples: &'a [f32],
    levels: Levels,
    /// Trying these again would give the same.
    tried: RefCell<Vec<Range<usize>>>,
}

impl<'a> Retrier<'a> {
    pub fn new(recognizer: &'a dyn Recognizer, samples: &'a [f32]) -> Self {
        Self { recognizer, samples, levels: Levels::new(&[samples]), tried: RefCell::default() }
    }

    /// `stretch` in two, cut at the longest pause in its middle half.
    pub fn halves(&self, stretch: Range<usize>) -> Vec<Range<usize>> {
        let quarter = stretch.len() / 4;
        let pause = self.levels.longest_pause(stretch.start + quarter..stretch.end - quarter);
        let middle = pause.start.midpoint(pause.end);
        vec![stretch.start..middle, middle..stretch.end]
    }

    /// The recogniser sometimes skips whole sentences, and hears them when they are framed otherwise.
    pub fn recognize_all(&self) -> Attempt {
        let mut attempt = self.attempt(0..self.samples.len(), RETRIES);
        let is_speech = |retry: &Attempt| retry.plain_words().len() >= SKIPPED_SPEECH;
        // Where it skipped some, it may have skipped more, and what was found frames the rest anew.
        let mut known = 0;
        while attempt.retries[known..].iter().any(is_speech) {
            known = attempt.retries.len();
            let more = self.in_gaps(&attempt, RETRIES);
            attempt.retries.extend(more.into_iter().filter(is_speech));
        }
        attempt
    }

    pub fn attempt(&self, stretch: Range<usize>, retries: u32) -> Attempt {
        if stretch.len() < SHORTEST_WORD {
            return Attempt::default();
        }
        let mut attempt = self.recognize(stretch.clone(), 0, 0);
        if retries == 0 {
            return attempt;
        }
        attempt.ending = self.true_ending(&attempt);
        if attempt.pass.words.is_empty() && self.samples.len() <= SHORT_CLIP && retries == RETRIES {
            let eased_in = self.recognize(stretch.clone(), LEAD_MS, 0);
            if eased_in.is_clear() {
                return eased_in;
            }
        }
        attempt.retries = self.in_gaps(&attempt, retries);
        attempt
    }

    /// Where the sound stops with the speech, the model cannot hear that nothing follows, and may go on.
    /// The last seconds alone, with quiet after them, show it that. They give only a second opinion,
    /// as they have little context and the quiet blurs the last words' times.
    fn true_ending(&self, attempt: &Attempt) -> Option<Ending> {
        let (words, Range { start, end }) = (&attempt.pass.words, attempt.stretch.clone());
        let last = words.last()?;
        let brink_ms = if last.ends_sentence() { BRINK_MS } else { UNFINISHED_BRINK_MS };
        if end < self.samples.len() || last.start_ms + brink_ms < ms_of(end - start) {
            return None;
        }
        let from_last = || words.iter().rev();
        let is_unsure = |(word, bar): &(&Word, f32)| word.confidence < *bar;
        let unsure = from_last().zip(INVENTED_CONFIDENCE).take_while(is_unsure).count();
        let cut = (end - start).saturating_sub(ENDING);
        let mut pairs = words.array_windows().rev();
        let between = pairs.find(|[_, word]| samples_in(word.start_ms) < cut);
        let between = between.map_or(0, |[a, b]| samples_in(a.end_ms.midpoint(b.start_ms)));
        // How many words come after the one that a try ends with.
        let opinion = |(is_between, lead_ms, tail_ms)| {
            let from = if is_between { between.min(cut) } else { cut };
            let again = self.recognize(start + from..end, lead_ms, tail_ms).pass.words.pop()?;
            let start_ms = (again.start_ms + ms_of(from)).saturating_sub(lead_ms);
            let is_same = |word: &Word| {
                folded(&word.text) == folded(&again.text)
                    && word.start_ms.abs_diff(start_ms) <= SAME_WORD_MS
            };
            Some((from_last().take(unsure + 1).position(is_same)?, again.text))
        };
        let (count, word) = FRAMINGS.into_iter().filter(|_| unsure > 0).find_map(opinion)?;
        let [said, invented, ..] = &words[words.len() - count - 1..] else { return None };
        Some(Ending { cut_ms: said.end_ms.min(invented.start_ms).max(said.start_ms + 1), word })
    }

    fn in_gaps(&self, attempt: &Attempt, retries: u32) -> Vec<Attempt> {
        let (words, stretch) = (attempt.plain_words(), &attempt.stretch);
        let starts = [stretch.start].into_iter().chain(words.iter().map(|w| samples_in(w.end_ms)));
        let ends = words.iter().map(|word| samples_in(word.start_ms)).chain([stretch.end]);
        let parts =
            starts.zip(ends).flat_map(|(start, end)| self.parts_to_retry(start..end, stretch));
        let untried = parts.flat_map(|part| self.untried(part));
        untried.map(|part| self.attempt(part, retries - 1)).filter(Attempt::is_clear).collect()
    }

    /// `part` or, if that has been tried, what its halves have that has not.
    fn untried(&self, part: Range<usize>) -> Vec<Range<usize>> {
        if !self.tried.borrow().contains(&part) {
            return vec![part];
        }
        let halves = (part.len() >= SUSPECT_GAP).then(|| self.halves(part));
        halves.into_iter().flatten().flat_map(|half| self.untried(half)).collect()
    }

    fn recognize(&self, stretch: Range<usize>, lead_ms: u32, tail_ms: u32) -> Attempt {
        self.tried.borrow_mut().push(stretch.clone());
        let samples = &self.samples[stretch.clone()];
        // The features have a floor, which a very quiet transfer would sink below.
        let gain = (0.1 / peak(samples).max(1e-9)).max(1.0);
        let mut random = fastrand::Rng::with_seed(0);
        let mut quiet = std::iter::repeat_with(|| (random.f32() - 0.5) * 5e-4);
        let mut input: Vec<f32> = quiet.by_ref().take(samples_in(lead_ms)).collect();
        input.extend(samples.iter().map(|sample| sample * gain));
        input.extend(quiet.take(samples_in(tail_ms)));
        Attempt { stretch, lead_ms, pass: self.recognizer.recognize(&input), ..Attempt::default() }
    }

    /// The sound within a suspect gap, in two halves if it would repeat the `stretch` just tried.
    fn parts_to_retry(&self, gap: Range<usize>, stretch: &Range<usize>) -> Vec<Range<usize>> {
        let sounds: Vec<_> = self.levels.sounds(gap.clone()).collect();
        let enough = if gap == *stretch { SHORTEST_WORD } else { SUSPECT_SOUND };
        if gap.len() < SUSPECT_GAP || sounds.iter().map(Range::len).sum::<usize>() < enough {
            return Vec::new();
        }
        let start = sounds[0].start.saturating_sub(MARGIN).max(gap.start);
        let end = (sounds[sounds.len() - 1].end + MARGIN).min(gap.end);
        if end - start < stretch.len() * 9 / 10 {
            return std::iter::once(start..end).collect();
        }
        self.halves(start..end)
    }
}
