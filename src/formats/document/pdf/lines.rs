//! Words and lines from the glyphs of a page, in the order in which they are drawn.

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::{Affine, BezPath, Point};
use hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask,
};

/// A glyph's own units in one em, the size of its type.
const EM: f64 = 1000.0;
/// In ems: wider than kerning, and narrower than a tight space.
const WORD_GAP: f64 = 0.15;
/// In ems: further than a superscript is raised.
const LINE_GAP: f64 = 0.6;
/// In steps from one line to the next.
const PARAGRAPH_GAP: f64 = 1.4;

#[derive(Default)]
pub struct Lines {
    pub text: String,
    /// Where the last glyph ended on the page.
    end: Option<Point>,
    /// Where the last run of glyphs started, and their codes.
    run: (Option<Affine>, Vec<u32>),
    /// How far the last line was below the one before it, in ems.
    leading: Option<f64>,
}

impl Lines {
    fn add(&mut self, glyph: &Glyph, place: Affine) {
        let width = match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let width = width.map_or(EM / 2.0, f64::from);
        if let Some(end) = self.end.replace(place * Point::new(width, 0.0)) {
            // In the glyph's own units, so that slanted and turned pages need nothing more.
            let back = place.inverse() * end;
            self.separate(-back.x / EM, back.y / EM);
        }
        match glyph.as_unicode() {
            Some(BfString::Char(letter)) => self.text.push(letter),
            Some(BfString::String(letters)) => self.text += &letters,
            None => self.text.push(char::REPLACEMENT_CHARACTER),
        }
    }

    fn separate(&mut self, right: f64, down: f64) {
        if down.abs() > LINE_GAP {
            let apart = self.leading.is_some_and(|leading| down > leading * PARAGRAPH_GAP);
            self.text += if apart { "\n\n" } else { "\n" };
            self.leading = (down > 0.0).then_some(down);
        } else if !(-1.0..=WORD_GAP).contains(&right) {
            self.text.push(' ');
        }
    }
}

impl Device<'_> for Lines {
    /// The invisible text that OCR lays over a scan comes here too.
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        let start = run.glyphs().first().map(|glyph| props.transform * glyph.transform());
        let this = (start, run.glyphs().iter().map(|glyph| glyph.char_code()).collect());
        // Type that is both filled and outlined is drawn twice.
        if std::mem::replace(&mut self.run, this) == self.run {
            return;
        }
        for glyph in run.glyphs() {
            self.add(glyph, props.transform * glyph.transform());
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'_>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}
