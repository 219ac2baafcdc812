//! How well the models for a date predict a text.

use super::Models;
use crate::date::DateRange;
use crate::lm::{Perplexity, SENTENCE_END, Surprise, UNKNOWN, percentage};
use crate::pipeline::fusion::Settings;
use crate::text::sentences::sentences;
use crate::text::{Language, tokens};

impl Models {
    /// By the mixture as the date alone weights it. Words that no model knows are counted as out of
    /// vocabulary, and left out of the perplexity. None if the library lacks the language.
    pub fn perplexity(
        &self,
        language: Language,
        dates: Option<DateRange>,
        text: &str,
    ) -> Option<Perplexity> {
        let parts = Some(self.corpus.for_dates(language, dates, Settings::default().period_share))
            .filter(|p| !p.is_empty())?;
        let (mut surprise, mut words, mut ends, mut oov) = (Surprise::default(), 0, 0, 0);
        for sentence in sentences(text).map(tokens).filter(|tokens| !tokens.is_empty()) {
            let mut mixed = vec![0.0; sentence.len() + 1];
            for part in &parts {
                let (model, mut state) = (&part.source.model, part.source.model.sentence_start());
                let ids = sentence.iter().map(|token| model.vocabulary().id(token));
                for (id, mixed) in ids.chain([Some(SENTENCE_END)]).zip(&mut mixed) {
                    let probability;
                    (probability, state) = model.next(&state, id.unwrap_or(UNKNOWN));
                    *mixed += id.map_or(0.0, |_| part.weight * probability);
                }
            }
            mixed.into_iter().for_each(|p| if p > 0.0 { surprise.add(p) } else { oov += 1 });
            (words, ends) = (words + sentence.len(), ends + 1);
        }
        Some(Perplexity {
            perplexity: surprise.perplexity(),
            perplexity_without_oov: surprise.perplexity(),
            oov,
            oov_rate: percentage(oov, words),
            words,
            tokens: words + ends,
            impossible: oov,
        })
    }
}
