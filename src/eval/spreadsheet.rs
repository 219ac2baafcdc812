//! A report as CSV: a row for each group and system.

use anyhow::Result;

use super::{Group, Interval, Measure, Report, Score};
use crate::formats::cells::{BYTE_ORDER_MARK, as_text};

const HEADINGS: &str = "level,name,title,recording,decade,system,normaliser,files,minutes,snr,oov,perplexity,\
    words,substitutions,deletions,insertions,terms,lost_terms,invented_terms,\
    ter,ter_low,ter_high,wer,wer_low,wer_high,precision,precision_low,precision_high,recall,recall_low,recall_high,\
    ter_difference,ter_difference_low,ter_difference_high,ter_more_than_noise,\
    wer_difference,wer_difference_low,wer_difference_high,wer_more_than_noise";

impl Report {
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(BYTE_ORDER_MARK.as_bytes().to_vec());
        writer.write_record(HEADINGS.split(','))?;
        let levels = [
            ("all", std::slice::from_ref(&self.overall)),
            ("decade", &self.decades),
            ("recording", &self.recordings),
        ];
        for (level, groups) in levels {
            for group in groups {
                for (system, score) in group.scores().enumerate() {
                    writer.write_record(self.row(level, group, system, score))?;
                }
            }
        }
        Ok(writer.into_inner()?)
    }

    fn row(&self, level: &str, group: &Group, system: usize, score: &Score) -> Vec<String> {
        let [title, id] =
            [&group.title, &group.recording].map(|text| text.as_deref().unwrap_or(""));
        let decade = group.decade.map_or(String::new(), |decade| decade.to_string());
        let link = if id.is_empty() { String::new() } else { format!("/recordings/{id}") };
        let mut cells =
            [level, &group.name, title, &link, &decade, &self.systems[system], &group.normaliser]
                .map(as_text)
                .to_vec();
        cells.push(group.files.to_string());
        cells.extend([group.minutes, group.snr, group.oov, group.perplexity].map(number));
        let c = score.counts;
        let counts = [
            c.words,
            c.substitutions,
            c.deletions,
            c.insertions,
            c.terms,
            c.lost_terms,
            c.invented_terms,
        ];
        cells.extend(counts.map(|count| count.to_string()));
        let rates = score.named_rates().into_iter();
        cells.extend(rates.flat_map(|(_, rate, interval)| with_interval(rate, interval)));
        for measure in Measure::BOTH {
            let difference = group.difference(&measure).filter(|_| system > 0);
            cells.extend(with_interval(
                difference.map(|d| d.points),
                difference.and_then(|d| d.interval),
            ));
            cells.push(difference.map_or(String::new(), |d| d.more_than_noise.to_string()));
        }
        cells
    }
}

fn number(value: Option<f64>) -> String {
    value.map_or(String::new(), |value| format!("{value:.2}"))
}

fn with_interval(value: Option<f64>, interval: Option<Interval>) -> [String; 3] {
    [value, interval.map(|interval| interval.low), interval.map(|interval| interval.high)]
        .map(number)
}
