use hearken::archive::Role;

use crate::support::*;

#[test]
fn each_role_reaches_its_own_pages_by_cookie_or_token() {
    let desk = Desk::without_model();
    let id = desk.plant("Mill", "the looms were loud", false);
    desk.json(&["publish", &id]);
    let server = desk.serve(&[]);
    let pages = ["/accuracy", "/desk/log"];
    assert_eq!(pages.map(|page| server.get(page).status), [404, 404]);
    for (role, expected) in Role::ALL.into_iter().zip([[404, 404], [200, 404], [200, 200]]) {
        for member in [server.as_role(role), server.with_token(role)] {
            assert_eq!(pages.map(|page| member.get(page).status), expected, "{role:?}");
            let removed = member.post(&format!("/accuracy/{id}/remove"), &[]);
            assert_eq!(removed.status, if role == Role::Reader { 404 } else { 303 });
        }
    }
    let log = server.as_role(Role::Administrator).get("/desk/log");
    assert!(log.text().contains("<td>command line</td><td>changed access</td>"));
}
