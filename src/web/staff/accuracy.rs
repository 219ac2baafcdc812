//! The staff pages on how accurate the transcripts are.

use askama::Template;
use axum::extract::{Path, Query};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::chart::Chart;
use crate::archive::transcripts::references::Version;
use crate::archive::{Access, Recording};
use crate::eval;
use crate::eval::{Added, Files, Measure, Piece, Report, Rules, Study, Systems, figure};
use crate::focus::{Models, caution_about_references};
use crate::ingest::import::check_reference;
use crate::text::counted;
use crate::transcript::clock;
use crate::web::http::failure::Failure;
use crate::web::http::forms::{StaffForm, UPLOAD_LIMIT_MB};
use crate::web::http::pages::{Frame, Page, Pager};
use crate::web::http::site::{Caller, Visit};

/// About an hour of speech.
const LINES_PER_PAGE: usize = 200;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Asked {
    system: String,
    against: String,
    /// Whose errors a recording's page shows: "b" for the second system's.
    errors: String,
    page: String,
}

/// The systems that were asked for, and the others that there are.
struct Choice {
    systems: Systems,
    versions: Vec<Version>,
}

impl Choice {
    fn new(visit: &Visit, asked: &Asked) -> Result<Self, Failure> {
        let versions = visit.archive.versions()?;
        let version = |name: &String| {
            let named = (!name.is_empty()).then(|| eval::version_named(&versions, name));
            named.transpose().map_err(|cause| Failure::Refused(cause.to_string()))
        };
        let systems =
            Systems(version(&asked.system)?.unwrap_or(Version::Current), version(&asked.against)?);
        Ok(Self { systems, versions })
    }

    /// Carries the choice along in a link.
    fn query(&self) -> String {
        let mut query = form_urlencoded::Serializer::for_suffix(String::from("?"), 1);
        query.append_pair("system", self.systems.0.name());
        query
            .extend_pairs(self.systems.1.iter().map(|version| ("against", version.name())))
            .finish()
    }

    fn is_against(&self, version: &Version) -> bool {
        self.systems.1.as_ref() == Some(version)
    }

    fn report(&self, visit: &Visit, recordings: &[Recording]) -> Result<Report, Failure> {
        // A page does not wait for models that are being rebuilt.
        let models = Models::ready(visit.archive)?.unwrap_or_default();
        let fit = &|language, dates, text: &str| models.perplexity(language, dates, text);
        let study = Study { rules: Rules::default(), fit, keywords: &[] };
        Ok(study.of_archive(visit.archive, recordings, &self.systems)?)
    }
}

#[derive(Template)]
#[template(path = "accuracy.html")]
struct Overview {
    frame: Frame,
    choice: Choice,
    report: Report,
    charts: [Chart; 2],
    caution: Option<String>,
}

pub async fn overview(caller: Caller, Query(asked): Query<Asked>) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let choice = Choice::new(&visit, &asked)?;
        let report = choice.report(&visit, &visit.archive.recordings_to_measure()?)?;
        let charts = Measure::BOTH.map(|measure| Chart::new(&report.decades, measure));
        let caution = caution_about_references(visit.archive, choice.systems.each())?;
        Ok(Html(Overview { frame: Frame::of(&visit), choice, report, charts, caution }.render()?))
    });
    page.await
}

pub async fn csv(caller: Caller, Query(asked): Query<Asked>) -> Result<impl IntoResponse, Failure> {
    let csv = caller.visit_as_staff(move |visit| {
        let recordings = visit.archive.recordings_to_measure()?;
        Ok(Choice::new(&visit, &asked)?.report(&visit, &recordings)?.csv()?)
    });
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"accuracy.csv\""),
    ];
    Ok((headers, csv.await?))
}

#[derive(Template)]
#[template(path = "comparison.html")]
struct Compared {
    frame: Frame,
    choice: Choice,
    recording: Recording,
    /// The name of the file that the reference came from.
    reference: Option<String>,
    report: Report,
    /// Which system's errors are shown.
    shown: usize,
    lines: Vec<Vec<Piece>>,
    pager: Pager,
}

pub async fn recording(caller: Caller, Path(id): Path<String>, Query(asked): Query<Asked>) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let (recording, choice) = (visit.recording(&id)?, Choice::new(&visit, &asked)?);
        let report = choice.report(&visit, std::slice::from_ref(&recording))?;
        let shown = usize::from(asked.errors == "b" && choice.systems.1.is_some());
        let comparison =
            choice.systems.comparisons(visit.archive, &recording)?.into_iter().nth(shown);
        let lines = comparison.map_or(Vec::new(), |comparison| comparison.lines);
        let link = format!("{}&errors={}", choice.query(), ["a", "b"][shown]);
        let pager = Pager::new(&asked.page, LINES_PER_PAGE, lines.len(), &link);
        let lines = lines
            .into_iter()
            .skip((pager.page - 1) * LINES_PER_PAGE)
            .take(LINES_PER_PAGE)
            .collect();
        let reference = visit.archive.reference(&recording)?.map(|reference| reference.file_name);
        let frame = Frame::of(&visit);
        Ok(Html(
            Compared { frame, choice, recording, reference, report, shown, lines, pager }
                .render()?,
        ))
    });
    page.await
}

#[derive(Template)]
#[template(path = "uploaded.html")]
struct Uploaded {
    frame: Frame,
    added: Added,
    back: String,
}

pub async fn upload(form: StaffForm) -> Result<Response, Failure> {
    let id = form.field("recording").map(String::from);
    let answer = form.caller.clone().visit_as_staff(move |visit| {
        if form.files.is_empty() {
            return Err(Failure::Refused("no file was chosen".into()));
        }
        let recording = id.map(|id| visit.recording(&id)).transpose()?;
        let mut files = Files::default();
        form.files.iter().for_each(|(name, content)| files.add(name, &content[..]));
        let force = form.field("force").is_some();
        let added =
            eval::add_references(visit.archive, files, recording.as_ref(), |recording, script| {
                check_reference(visit.archive, recording, script, force)
            })?;
        let back =
            recording.map_or("/accuracy".into(), |recording| format!("/accuracy/{}", recording.id));
        if added.problems.is_empty() && added.passed_over.is_empty() {
            return Ok(Redirect::to(&back).into_response());
        }
        let status = if added.added.is_empty() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
        Ok((status, Html(Uploaded { frame: Frame::of(&visit), added, back }.render()?))
            .into_response())
    });
    answer.await
}

pub async fn remove(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let removed = form.caller.visit_as_staff(move |visit| {
        visit.archive.remove_reference(&visit.recording(&id)?)?;
        Ok(Redirect::to("/accuracy"))
    });
    removed.await
}
