//! The queue, and each job with its check, preview or results.

use std::path::Path as FilePath;

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::{ColumnInUse, Job, State, Work};
use crate::files::Bounds;
use crate::ingest::queue::QueueOptions;
use crate::ingest::{
    DryRun, Findings, MAX_UPLOAD_FILES, UPLOAD_LIMIT_GB, Updated, Updating, queue,
};
use crate::text::counted;
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page, Pager, page_slice};
use crate::web::http::site::{Caller, Visit};

const PER_PAGE: u32 = 50;
/// Of each list in a check or a preview.
const MOST_SHOWN: usize = 500;

pub fn routes() -> Routes {
    vec![("/desk/queue", get(list).post(add)), ("/desk/queue/{job}", get(page).post(act))]
}

#[derive(Template)]
#[template(path = "desk/queue.html")]
struct List {
    frame: Frame,
    jobs: Vec<Job>,
    pager: Pager,
}

async fn list(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let slice = page_slice(asked.get("page"), PER_PAGE);
        let (total, jobs) = visit.archive.jobs(slice)?;
        let pager = Pager::new(asked.get("page"), PER_PAGE as usize, total, "?");
        Ok(Html(List { frame: Frame::of(&visit), jobs, pager }.render()?))
    });
    page.await
}

/// Queues a folder on the server, to be ingested or to be searched for missing originals.
async fn add(form: StaffForm) -> Result<Redirect, Failure> {
    let added = form.caller.clone().visit_as_staff(move |visit| {
        let allowed = &visit.site.allowed_folders;
        let folder = queue::within(allowed, FilePath::new(form.text("folder").trim()))?;
        let catalogue = form.field("catalogue").map(str::trim).filter(|name| !name.is_empty());
        let catalogue =
            catalogue.map(|name| queue::within(allowed, &folder.join(name))).transpose()?;
        let work = if form.field("relink").is_some() { Work::Relink } else { Work::Folder };
        let options =
            QueueOptions { publish: form.text("publish") == "on", hold: form.text("hold") == "on" };
        let (catalogue, bounds) = (catalogue.as_deref(), Bounds::of(allowed));
        let number = queue::add_folder(visit.archive, work, &folder, catalogue, bounds, options)?;
        Ok(Redirect::to(&format!("/desk/queue/{number}")))
    });
    added.await
}

#[derive(Template)]
#[template(path = "desk/job.html")]
struct JobPage {
    frame: Frame,
    job: Job,
    check: Option<DryRun>,
    preview: Option<Updated>,
    /// Why there is neither, for a job that is held.
    fault: Option<String>,
    /// Those that hold its recordings, or would.
    columns: Vec<ColumnInUse>,
    /// Each with its heading.
    lists: Vec<(&'static str, Vec<String>)>,
    /// The names of an upload's catalogues.
    sheets: Vec<String>,
}

fn job(visit: &Visit, number: &str) -> Result<Job, Failure> {
    visit.archive.job(number.parse().map_err(|_| Failure::NotFound)?)?.ok_or(Failure::NotFound)
}

async fn page(caller: Caller, Path(number): Path<String>) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let job = job(&visit, &number)?;
        let short = |message: &str| queue::shortened(visit.archive, &job.task, message);
        let (mut check, mut preview) = (None, None);
        let looked = match (job.state, job.task.work) {
            (State::Held, Work::Catalogue) => {
                let updating = Updating { overwrite: false, dry_run: true };
                queue::update_from(visit.archive, &job, updating).map(|found| preview = Some(found))
            }
            (State::Held, _) => {
                queue::check(visit.archive, &job.task).map(|found| check = Some(found))
            }
            _ => Ok(()),
        };
        let findings =
            check.iter().map(|run| &run.findings).chain(preview.iter().map(|run| &run.findings));
        let mut lists: Vec<(_, Vec<String>)> = (findings.flat_map(Findings::lists))
            .map(|(heading, list)| {
                (heading, list.iter().map(|remark| short(&remark.to_string())).collect())
            })
            .collect();
        let held =
            check.iter().flat_map(|run| &run.findings.held).map(|one| short(&one.to_string()));
        lists.push(("Files that would be held for staff", held.collect()));
        let unlisted = check.iter().flat_map(DryRun::unlisted).map(|file| short(file));
        lists.push(("Files without rows", unlisted.collect()));
        let passed_over = check.iter().flat_map(|run| &run.passed_over).map(|file| short(file));
        lists.extend([
            ("Documents that would be passed over", passed_over.collect()),
            ("Failures", job.standing.failures.clone()),
            ("Notes", job.standing.notes.clone()),
        ]);
        lists.retain(|(_, list)| !list.is_empty());
        let columns = match (&mut check, &mut preview) {
            (Some(DryRun { findings, .. }), _) | (_, Some(Updated { findings, .. })) => {
                std::mem::take(&mut findings.holding_columns)
            }
            _ if job.state.is_active() => Vec::new(),
            _ => visit
                .archive
                .columns_in_use()?
                .into_iter()
                .filter(|one| one.meaning.is_none())
                .collect(),
        };
        let fault = looked.err().map(|fault| short(&format!("{fault:#}")));
        let sheets = match job.task.work {
            Work::Upload => queue::catalogues_of(visit.archive, &job.task.path)?,
            _ => Vec::new(),
        };
        let sheets = sheets.iter().map(|path| short(&path.display().to_string())).collect();
        let frame = Frame { path: "/desk/queue".into(), ..Frame::of(&visit) };
        Ok(Html(JobPage { frame, job, check, preview, fault, columns, lists, sheets }.render()?))
    });
    page.await
}

async fn act(Path(number): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let done = form.caller.clone().visit_as_staff(move |visit| {
        let job = job(&visit, &number)?;
        match form.text("action").as_str() {
            "start" => visit.archive.start_job(job.number)?,
            "apply" => {
                let updating =
                    Updating { overwrite: form.text("overwrite") == "on", dry_run: false };
                queue::update_from(visit.archive, &job, updating)?;
            }
            "remove" => {
                queue::remove(visit.archive, job.number)?;
                return Ok(Redirect::to("/desk/queue"));
            }
            _ => return Err(Failure::Refused("no action was chosen".into())),
        }
        Ok(Redirect::to(&format!("/desk/queue/{}", job.number)))
    });
    done.await
}
