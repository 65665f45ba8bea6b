//! Users' addresses and first names. LDAP is asked through ldapsearch, so that the site's ldap.conf holds.

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::Command;
use std::time::Duration;

use base64::Engine;
use gresky::alert::{Greeting, Ldap, Post};
use gresky::command::{self, Running};
use lettre::Address;
use lettre::message::Mailbox;

use crate::output;

const TIMEOUT: Duration = Duration::from_secs(30);
/// Below the usual size limit of a server.
const USERS_PER_SEARCH: usize = 100;

/// Each attribute's name, with one of its values.
type Attributes = Vec<(String, String)>;

pub struct Directory<'a> {
    post: &'a Post,
    /// By login, in lower case.
    found: Result<HashMap<String, Attributes>, String>,
}

impl<'a> Directory<'a> {
    pub fn of(post: &'a Post, users: &[&str]) -> Self {
        let is_needed = post.domain.is_none() || post.greeting == Greeting::Ldap;
        let searches = users.chunks(USERS_PER_SEARCH).filter(|_| is_needed).map(|users| search(&post.ldap, users));
        let logins = |entry: Attributes| {
            let names: Vec<_> = values(&entry, &post.ldap.uid_attribute).map(str::to_lowercase).collect();
            names.into_iter().map(move |name| (name, entry.clone()))
        };
        let found = searches
            .collect::<io::Result<Vec<_>>>()
            .map(|pages| pages.into_iter().flatten().flat_map(logins).collect());
        let found = found.map_err(|error| format!("the search of {} failed: {error}", post.ldap.uri));
        if let (Err(fault), Greeting::Ldap) = (&found, post.greeting) {
            output::note(format_args!("{fault}; the greetings have no names"));
        }
        Self { post, found }
    }

    fn value(&self, user: &str, attribute: &'a str) -> Result<Option<&str>, String> {
        Ok(self.found.as_ref()?.get(&user.to_lowercase()).and_then(|entry| values(entry, attribute).next()))
    }

    pub fn address(&self, user: &str) -> Result<Mailbox, String> {
        let address = match (self.post.addresses.get(user), &self.post.domain) {
            (Some(mailbox), _) => return Ok(mailbox.clone()),
            (None, Some(domain)) => format!("{user}@{domain}"),
            (None, None) => {
                self.value(user, &self.post.ldap.mail_attribute)?.ok_or("LDAP has no address")?.trim().to_owned()
            }
        };
        address
            .parse::<Address>()
            .map(Mailbox::from)
            .map_err(|_| format!("{address:?} is not an address; add one to external-emails"))
    }

    pub fn greeting(&self, user: &str) -> String {
        let (word, name) = match self.post.greeting {
            Greeting::Basic => ("", None),
            Greeting::Getent => ("Hello", gresky::report::proper_name(user)),
            Greeting::Ldap => {
                ("Hi", self.value(user, &self.post.ldap.name_attribute).ok().flatten().map(str::to_owned))
            }
        };
        // Users can often set their own names.
        let is_name = |name: &&str| name.chars().all(|c| c.is_alphabetic() || "-'’.".contains(c)) && name.len() < 64;
        let first = name.as_deref().and_then(|name| name.split([' ', ',']).find(|word| !word.is_empty()));
        first.filter(is_name).map_or(format!("Hello {user},"), |first| format!("{word} {first} ({user}),"))
    }
}

fn values<'a>(entry: &'a Attributes, attribute: &'a str) -> impl Iterator<Item = &'a str> {
    entry.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(attribute)).map(|(_, value)| &**value)
}

fn search(ldap: &Ldap, users: &[&str]) -> io::Result<Vec<Attributes>> {
    let program = command::find("ldapsearch").ok_or_else(|| io::Error::other("ldapsearch is not in PATH"))?;
    let escaped =
        |byte: u8| if byte.is_ascii_alphanumeric() { char::from(byte).to_string() } else { format!("\\{byte:02x}") };
    let term = |user: &&str| format!("({}={})", ldap.uid_attribute, user.bytes().map(escaped).collect::<String>());
    let (mut search, (input, mut secret)) = (Command::new(program), io::pipe()?);
    search.args(["-x", "-LLL", "-H", &ldap.uri, "-b", &ldap.base]).args(ldap.uses_starttls.then_some("-ZZ"));
    if let Some((name, password)) = &ldap.login {
        // ldapsearch reads no more than this.
        secret.write_all(&password.as_bytes()[..password.len().min(4096)])?;
        search.args(["-D", name, "-y", "/dev/stdin"]);
    }
    drop(secret);
    search.arg(format!("(|{})", users.iter().map(term).collect::<String>()));
    search.args([&ldap.uid_attribute, &ldap.name_attribute, &ldap.mail_attribute]);
    let ldif = Running::fed(&mut search, input, TIMEOUT)?.output()?.replace("\n ", "");
    let attribute = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let value = match value.strip_prefix(':') {
            Some(coded) => String::from_utf8(base64::prelude::BASE64_STANDARD.decode(coded.trim()).ok()?).ok()?,
            None => value.trim().to_owned(),
        };
        Some((name.to_owned(), value))
    };
    Ok(ldif.split("\n\n").map(|entry| entry.lines().filter_map(attribute).collect()).collect())
}
