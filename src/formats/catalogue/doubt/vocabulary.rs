//! The words by which cells and headings are judged.
//!
//! A column that these lists do not know is held, so they decide only how seldom that happens, and what
//! is noticed in fields that are prose. An entry with `*` at its end is a word's start, and one with
//! `*` at both ends may be anywhere in a word.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::plain_letters;

pub struct Words(LazyLock<Regex>);

impl Words {
    pub fn has(&self, token: &str) -> bool {
        self.0.is_match(token)
    }

    pub fn any_of(&self, tokens: &[String]) -> bool {
        tokens.iter().any(|token| self.has(token))
    }
}

fn pattern(list: &str) -> Regex {
    let entries: Vec<_> = list.split_whitespace().map(plain_letters).collect();
    Regex::new(&format!("^(?:{})$", entries.join("|").replace('*', ".*"))).expect("a valid pattern")
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident = $list:literal;)*) => {
        $($(#[$doc])* pub static $name: Words = Words(LazyLock::new(|| pattern($list)));)*
    };
}

/// Each says where or how a recording may be had, as [`crate::text::tokens`] spells it.
pub const PHRASES: [&str; 15] = [
    "reading room",
    "by appointment",
    "on request",
    "upon request",
    "off the record",
    "keep off",
    "keep out",
    "use alias",
    "legal advice",
    "withdrawn from the project",
    "sur place",
    "sur demande",
    "en sala",
    "en reserva",
    "auf anfrage",
];

words! {
    YES_OR_NO = "yes y no n true false x ok okay none never maybe si sim nao oui non ja j nein nee
        nej nei kyllä ei tak nie ano ne igen nem da nu evet hayır ie nac да нет так ні ναι όχι نعم لا
        כן לא 是 否 はい いいえ 可 不可 예 아니오 아니요";
    NEGATION = "no not non never don't cannot can't mustn't shouldn't doesn't hasn't without sin nunca
        pas sans jamais aucun* nicht kein* ohne niet geen zonder nie moenie sonder não sem senza inte
        ej ikke uden utan ei älä nem nu bez dim không jangan tidak dilarang не нет без δεν μην χωρίς لا عدم غير אין לא *不* *未*
        *ない* *ません*";
    /// Says that something is kept back.
    RESTRICTING = "closed restricted restriction* embargo* private confidential sealed withheld withhold
        withdrawn withdrew revoked refused declined denied prohibited forbidden suppress* sensitive
        blocked locked classified unpublished offline internal pending awaiting hold secret sacred anonymous
        anónim* anonym anonyme wewnętrz* służbow* служебн* rahasia* *限定*
        cerrad* restringid* restricci* privad* confidencial* reservad* prohibid* retirad* denegad*
        fermé fermée restreint* privé privée confidentiel* interdit* refusé* retiré* incommunicable*
        *sperr* vertraulich* eingeschränkt* geschlossen verboten untersagt widerrufen privat intern
        gesloten beperk* vertrouwelijk* verboden ingetrokken geslote vertroulik* privaat fechad*
        restrit* proibid* sigilos* chius* riservat* vietat* zastrzeżon* poufn* zamknięt* zakaz*
        neveřejn* důvěrn* stängd* sekretess* spärr* klausul* fortrolig* salai* rajoitet* suljettu
        bizalmas zárolt gizli kısıtlı yasak* cyfrinachol закрыт* ограничен* конфиденц* запрещ*
        обмежен* заборон* απόρρητ* εμπιστευτικ* απαγορε* سري محظور مقيد ممنوع חסוי אסור מוגבל
        *禁止* *保密* *限制* *制限* *금지* *제한*";
    /// Says so wherever it stands.
    ALWAYS_RESTRICTING = "libel* defamat* nopublish unpublishable *lesesaal* *leeszaal* embargoed redact* anonymis* anonymiz* anonimiz* pseudonym* seudónim*
        sperrfrist* sperrvermerk* *非公開* *非公开* *不公开* *不公開* *비공개*";
    /// Making something known, or leave to.
    RELEASING = "publish published publishing publication public publicly online web website internet
        release released access accessible available availability consent* permission* permitted
        allowed approved approval authori* cleared clearance disseminat* circulat* distribut* disclos*
        publicar* publicad* publicaci* públic* difu* divulg* acceso consentimiento permiso permitid*
        autoriz* publier publié* diffus* accès communic* autoris* consult* ligne *veröffentl*
        *freigabe* freigegeben *zugang* zugriff* *einwillig* *genehmig* erlaubt öffentlich*
        publiceren gepubliceerd publicatie openbaar toegang* toestemming publiseer acesso pubblic*
        accesso consenso publik* udostępn* dipublikasi* *spridas bố dostęp* zgod* zveřejn* přístup* souhlas* publicer*
        samtyck* samtykke offentlig* julkais* lupa közzét* yayın* izin erişim cyhoeddi *публик*
        доступ* согласи* разреш* δημοσ* πρόσβαση *نشر* *פרסם* *פרסום* *公開* *公开* *发布* *發布* *공개*";
    /// Those of them that a story of the past is as likely to have.
    EVERYDAY = "public access accessible available allowed permitted permission* release* approved
        authori* cleared público öffentlich* ligne";
    TELLING = "was were had did could needed recalls recalled remembers discusses describes talks tells
        fala habla cuenta parle raconte erzählt vertelt";
    WISHING = "asked asks wish wishes wants requested requests prefers pide pidió
        souhaite wünscht";
    ONLY = "only sólo solamente seulement uniquement nur alleen slegs tylko только";
    /// After a word of restricting, it begins to say for how long, or why.
    TERMS = "for by at until till pending to per due por hasta pour par jusqu* auf bis für wegen tot op";
    /// What a prohibition may forbid, though a story may tell of it too.
    USING = "use used using name named names identify identified share shared play played show shown
        heard listen* broadcast quote quoted copy copied post posted upload* stream* put go made include*";
    /// A cell speaking of its own recording.
    ITSELF = "interview interviews recording recordings tape tapes collection material side reel file item transcript audio portion portions section
        entrevista grabación entretien enregistrement aufnahme opname onderhoud intervista запись";
    UNTIL = "until till til before after during from hasta jusqu* bis tot até fino tills indtil до";
    LIFETIME = "death dies died deceased lifetime alive muerte fallecimiento décès mort tod overlijden";
    ASKING = "ask check contact consult clear confirm phone ring call speak talk consultar preguntar
        demander vérifier fragen rücksprache vragen";
    BEFOREHAND = "before first prior antes avant vor vorher zuerst eerst";
    /// Who it may be kept for.
    CONFINING = "only staff readers researchers research family members elders reading room site onsite campus sólo solo
        seulement uniquement nur alleen slegs";

    /// In a heading, besides the words of restricting and releasing.
    ACCESS_HEADING = "status state estado statut visib* privacy confiden* sensitiv* security level tier
        agreement deed waiver signed legal gdpr open opens opening show hide hidden display live ready
        review* flag* use usage terms condition* provis* stipulat* audience takedown *schutz*";
    /// A column in which an empty cell says that nothing is kept back.
    RESTRICTION_HEADING = "privacy sensitiv* condition* provis* stipulat* takedown hide hidden flag* closure*
        moratori* exempt* foi expir* sunset anonym* protection protocol* tk";
    RIGHTS_HEADING = "rights* licen* copyright* derechos droits rechte rechten";
    OWNER_HEADING = "holder* owner*";
    DATE_HEADING = "date dates year fecha año datum jahr jaar année";
    FILE_HEADING = "copy file filename path url uri link";
    NOTES_HEADING = "preferenc* note notes comment* remark* annotation* wish* instruction* request* warning* action*
        todo memo advice decision* nota notas observa* *bemerkung* *anmerkung* *hinweis* opmerking*";
    /// In a statement of who owns a recording, or of how it may be reused.
    LICENSING = "copyright* domain commons cc cc0 licen* reserved educational courtesy attribution reproduction
        rightsstatements* creativecommons* derechos dominio droits domaine *urheber* gemeinfrei
        auteursrecht* kopiereg direitos diritti";

    /// In the heading of a column that describes.
    DESCRIBING = "id ids identifier objectid parentid uuid guid ark doi handle isbn ref reference code
        number no nr num accession acquisition barcode call shelf shelfmark mark classmark box folder
        carton container drawer cabinet bay tape reel disc disk cassette cd track side part item volume
        page pages series subseries fonds collection repository archive institution library project
        programme program episode season station network channel channels publisher label source
        provenance donor depositor funding funder sponsor title subtitle name names forename surname
        description abstract summary synopsis contents bio biography background history caption alt
        text transcript transcription transcriber translator indexer cataloguer cataloger editor
        engineer operator technician recordist producer director presenter host guest author composer
        performer artist album creator contributor speaker narrator interviewee interviewer role
        occupation profession employer organisation organization association affiliation gender sex rank branch war tribe scope content arrangement rules conventions copies age
        birth birthplace born nationality ethnicity religion subject subjects topic topics theme themes
        keyword keywords tag tags genre category type kind format medium media carrier mime extent size
        bytes duration length runtime running time start end speed rate bitrate bit depth sample codec
        encoding resolution quality generation equipment recorder microphone brand stock checksum md5
        sha1 sha256 hash file filename path url uri link pdf image photo thumb thumbnail template object
        slides attachment attachments date dates year decade period era recorded created modified added
        broadcast digitised digitized place location address venue city town village parish county
        region province country latitude longitude lat lon lng coordinates language languages dialect
        relation related citation credit also other original digital physical archival column
        título titre titel titolo fecha data datum jahr año année jaar lugar lieu ort plaats luogo
        duración durée dauer duur durata duração signatura signatur cote caja boîte karton doos cinta
        bande band formato soporte support träger idioma langue sprache taal lingua descripción
        beschreibung beschrijving descrizione descrição resumen résumé tema temas sujet thema onderwerp
        entrevistad* narrador* témoin sprecher spreker nombre nom naam colección sammlung collectie
        fondo bestand serie número numéro nummer tipo typ autor auteur";
    /// In a cell that tells only of a carrier, its place on the shelf or its sound.
    TECHNICAL = "box folder shelf tape tapes reel reels disc disk cassette cassettes cd dat minidisc vinyl
        lacquer acetate wire side sides track tracks part item vol volume series no nr ms mss audio
        video sound mono stereo wav flac mp3 mp4 aiff mpeg digital analogue analog original master copy
        dub transfer transferred digitised digitized recorded recording baked spliced splice hiss hum
        noise noisy crackle clicks dropout dropouts distorted distortion faint quiet loud muffled
        damaged mould mold sticky shed good fair poor excellent quality condition speed ips rpm khz hz
        bit kbps kb mb gb h hr hrs hour hours m min mins minute minutes s sec secs seconds inch cm start
        starts end ends beginning throughout some slight background ca approx a an the of on at in and
        with is has was to";
}
