//! What `proof` asks of each route. A route that is served and is not here fails the test.

use hearken::archive::Role::{self, Administrator, Editor};
use hearken::archive::{Archive, Repository};

use Gives::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    /// The secret word or the tone, to everyone who may have them.
    Secret,
    Waveform,
    /// The title of a public recording.
    Catalogue,
    /// It does not exist for anyone below this role.
    ToStaff(Role),
    Other,
}

/// With no requests, the path itself is asked for. `{id}` is each recording's, `{q}` each search and
/// `{format}` each kind of transcript file.
#[rustfmt::skip]
pub const ROUTES: &[(&str, Gives, &[&str])] = &[
    ("/", Other, &[]),
    ("/account", Other, &[]),
    ("/account/password", Other, &[]),
    ("/account/tokens", Other, &[]),
    ("/account/tokens/revoke", Other, &[]),
    ("/accuracy", ToStaff(Editor), &[]),
    ("/accuracy.csv", ToStaff(Editor), &[]),
    ("/accuracy/{id}", ToStaff(Editor), &[]),
    ("/accuracy/{id}/remove", ToStaff(Editor), &[]),
    ("/api/openapi.json", Other, &[]),
    ("/api/recordings/{id}", Catalogue, &[]),
    ("/api/recordings/{id}/documents", Other, &[]),
    ("/api/recordings/{id}/hits", Secret, &["/api/recordings/{id}/hits?q={q}"]),
    ("/api/recordings/{id}/labels", Other, &[]),
    ("/api/recordings/{id}/similar", Other, &[]),
    ("/api/recordings/{id}/topics", Other, &[]),
    ("/api/recordings/{id}/transcript", Secret, &[]),
    ("/api/search", Secret, &["/api/search?related=true&q={q}", "/api/search?recording={id}"]),
    ("/api/{*rest}", Other, &["/api/recordings/{id}/other"]),
    ("/browse/{name}", Other, &["/browse/speaker", "/browse/collection"]),
    ("/desk", ToStaff(Editor), &[]),
    ("/desk/accounts", ToStaff(Administrator), &[]),
    ("/desk/accounts/{name}", ToStaff(Administrator), &["/desk/accounts/reader"]),
    ("/desk/columns", ToStaff(Editor), &[]),
    ("/desk/export", ToStaff(Editor), &[]),
    ("/desk/export/download", ToStaff(Editor), &[]),
    ("/desk/export/settings", ToStaff(Editor), &[]),
    ("/desk/log", ToStaff(Administrator), &[]),
    ("/desk/names", ToStaff(Editor), &[]),
    ("/desk/originals", ToStaff(Editor), &[]),
    ("/desk/queue", ToStaff(Editor), &[]),
    ("/desk/queue/{job}", ToStaff(Editor), &["/desk/queue/1"]),
    ("/desk/recordings", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/access", ToStaff(Editor), &["/desk/recordings/{id}/access?from=4&to=6"]),
    ("/desk/recordings/{id}/correct", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/documents", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/history", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/passages", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/remove", ToStaff(Administrator), &[]),
    ("/desk/recordings/{id}/seals", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/seals/lift", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/speakers", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/transcript", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/transcript/release", ToStaff(Editor), &[]),
    ("/desk/recordings/{id}/transcript/reviewed", ToStaff(Editor), &[]),
    ("/desk/removed", ToStaff(Administrator), &[]),
    ("/desk/replace", ToStaff(Editor), &["/desk/replace?find=river&with=stream"]),
    ("/desk/restored", ToStaff(Administrator), &[]),
    ("/desk/suggestions", ToStaff(Editor), &[]),
    ("/desk/transcripts", ToStaff(Editor), &[]),
    ("/desk/upload", ToStaff(Editor), &[]),
    ("/documents/{id}", Other, &[]),
    ("/health", Other, &[]),
    ("/help", Other, &[]),
    ("/iiif/collection", Other, &[]),
    ("/iiif/collection/search", Secret, &["/iiif/collection/search?q={q}"]),
    ("/iiif/collections/{key}", Catalogue, &["/iiif/collections/voices-51480155"]),
    ("/iiif/collections/{key}/search", Secret, &["/iiif/collections/voices-51480155/search?q={q}"]),
    ("/iiif/recordings/{id}/audio.mp3", Secret, &[]),
    ("/iiif/recordings/{id}/manifest", Catalogue, &[]),
    ("/iiif/recordings/{id}/search", Secret, &["/iiif/recordings/{id}/search?q={q}"]),
    ("/iiif/recordings/{id}/transcript.{format}", Secret, &[]),
    ("/metrics", Other, &[]),
    ("/oai", Catalogue, &["/oai?verb=ListRecords&metadataPrefix=oai_dc", "/oai?verb=ListRecords&metadataPrefix=pbcore", "/oai?verb=ListSets"]),
    ("/recordings/{id}", Secret, &["/recordings/{id}", "/recordings/{id}?q=#ar"]),
    ("/recordings/{id}/audio.mp3", Secret, &[]),
    ("/recordings/{id}/clip.mp3", Secret, &["/recordings/{id}/clip.mp3?from=3&to=7"]),
    ("/recordings/{id}/passage", Secret, &["/recordings/{id}/passage?from=4", "/recordings/{id}/passage?from=0&to=9"]),
    ("/recordings/{id}/peaks", Waveform, &[]),
    ("/recordings/{id}/suggest", Secret, &["/recordings/{id}/suggest?t=4.5"]),
    ("/recordings/{id}/transcript.{format}", Secret, &[]),
    ("/robots.txt", Other, &[]),
    ("/search", Secret, &["/search?q={q}", "/search"]),
    ("/sign-in", Other, &["/sign-in", "/sign-in?token="]),
    ("/sign-out", Other, &[]),
    ("/sitemap.xml", Other, &[]),
    ("/static/{name}", Other, &["/static/site.css"]),
];

/// Some routes give nothing until the archive allows it.
pub fn turn_everything_on(archive: &Archive) {
    archive.take_suggestions(true).unwrap();
    let (name, email) = ("Town archive".into(), "desk@example.org".into());
    archive.set_repository(&Repository { name, email, country: "GB".into() }).unwrap();
}
