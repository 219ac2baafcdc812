//! The catalogue as one file, which Hearken can read again.

use std::io::Write;

use anyhow::Result;

use super::{Choice, pbcore};
use crate::formats::catalogue::Field;
use crate::formats::cells::{BYTE_ORDER_MARK, as_text};
use crate::formats::xml_writer::Xml;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum CatalogueFormat {
    Csv,
    Pbcore,
}

impl CatalogueFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Pbcore => "xml",
        }
    }
}

impl Choice<'_> {
    pub fn catalogue(&self, format: CatalogueFormat, out: &mut dyn Write) -> Result<()> {
        self.archive.unchanging(|| match format {
            CatalogueFormat::Csv => self.csv(out),
            CatalogueFormat::Pbcore => self.pbcore(out),
        })
    }

    fn csv(&self, out: &mut dyn Write) -> Result<()> {
        let mut others: Vec<String> = Vec::new();
        self.each(|recording| {
            for (heading, _) in recording.description.other {
                if !others.contains(&heading) {
                    others.push(heading);
                }
            }
            Ok(())
        })?;
        out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        // Quoting every cell keeps it whole where a spreadsheet divides at semicolons too.
        let mut csv = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::Always)
            .terminator(csv::Terminator::CRLF)
            .from_writer(out);
        let fields = Field::ALL.iter().map(|field| field.name());
        let headings = ["recording", "file", "access"].into_iter().chain(fields);
        csv.write_record(headings.chain(others.iter().map(String::as_str)).map(as_text))?;
        self.each(|recording| {
            let (about, access) = (&recording.description, recording.access.name());
            let other = |heading: &String| {
                about.other.iter().find(|(its, _)| its == heading).map_or("", |(_, cell)| cell)
            };
            let cells = [&*recording.id, &recording.file_name, &access].into_iter();
            let cells = cells.chain(Field::ALL.iter().map(|&field| about.field(field)));
            Ok(csv.write_record(cells.chain(others.iter().map(other)).map(as_text))?)
        })?;
        Ok(csv.flush()?)
    }

    fn pbcore(&self, out: &mut dyn Write) -> Result<()> {
        let (mut xml, repository) = (Xml::document(), self.archive.repository()?);
        xml.open("pbcoreCollection", &pbcore::ROOT);
        self.each(|recording| {
            pbcore::write(&mut xml, &recording, &repository, None);
            Ok(out.write_all(xml.take().as_bytes())?)
        })?;
        xml.close("pbcoreCollection");
        Ok(out.write_all(xml.take().as_bytes())?)
    }
}
