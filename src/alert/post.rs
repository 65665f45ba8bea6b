//! The keys of config.yaml that say how mail goes out, to which address, and on which days.

use std::collections::HashMap;
use std::path::Path;

use lettre::message::Mailbox;

use super::config::Files;
use super::keys::{Keys, Work};
use super::workdays::Workdays;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Transport {
    #[default]
    Plain,
    StartTls,
    Tls,
    Sendmail,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Greeting {
    #[default]
    Basic,
    Getent,
    Ldap,
}

/// It has no `Debug`, so that no password gets printed.
#[derive(Default)]
pub struct Post {
    pub sender: Option<Mailbox>,
    pub reply_to: Option<Mailbox>,
    pub report_to: Vec<Mailbox>,
    pub transport: Transport,
    pub server: String,
    pub port: u16,
    pub user: Option<String>,
    pub password: Option<String>,
    /// PEM text.
    pub authority: Option<String>,
    pub greeting: Greeting,
    /// `None` if addresses come from LDAP.
    pub domain: Option<String>,
    pub addresses: HashMap<String, Mailbox>,
    pub ldap: Ldap,
    pub workdays: Workdays,
}

#[derive(Default)]
pub struct Ldap {
    pub uri: String,
    pub uses_starttls: bool,
    pub base: String,
    /// The name and the password, unless the directory is open to all.
    pub login: Option<(String, String)>,
    pub uid_attribute: String,
    pub name_attribute: String,
    pub mail_attribute: String,
}

impl Post {
    pub(super) fn read(keys: &mut Keys, files: Files, mails_report: bool) -> Self {
        let mut post = Self::default();
        keys.stops = Work::Sending;
        keys.require("sender", Work::Sending, "is the From: address");
        [post.sender, post.reply_to] =
            ["sender", "reply-to"].map(|key| keys.text(key).and_then(|text| keys.mailbox(key, text)));
        post.report_to = keys.mailboxes("report-emails");
        if mails_report && post.report_to.is_empty() {
            keys.fault("report-emails", "names nobody for --report to mail");
        }
        post.read_transport(keys, files);
        keys.stops = Work::Letters;
        post.read_addresses(keys);
        post.workdays = Workdays::read(keys, files);
        post
    }

    fn read_transport(&mut self, keys: &mut Keys, files: Files) {
        use Transport::*;
        let server = keys.text("smtp-server").filter(|server| !server.is_empty());
        let chosen = keys.choice(
            "mail-transport",
            &[("starttls", StartTls), ("tls", Tls), ("plain", Plain), ("sendmail", Sendmail)],
        );
        let mut port = keys
            .text("smtp-port")
            .and_then(|port| port.parse().map_err(|_| keys.fault("smtp-port", "is not a port, such as 587")).ok());
        if server.is_none() && chosen.is_none() && port.take().is_some_and(|port| port != 25) {
            keys.note("smtp-port", "is not used without smtp-server or mail-transport; mail goes to localhost:25");
        }
        let (host, own_port) =
            match server.and_then(|server| server.split_once(':')).map(|(host, port)| (host, port.parse())) {
                Some((host, Ok(port))) => (host, Some(port)),
                _ => (server.unwrap_or("localhost"), None),
            };
        let port = port.or(own_port);
        self.transport = chosen.unwrap_or(server.map_or(Plain, |_| if port == Some(465) { Tls } else { StartTls }));
        (self.server, self.port) = (host.to_owned(), port.unwrap_or(if self.transport == Tls { 465 } else { 25 }));
        [self.user, self.password] =
            ["smtp-user", "smtp-password"].map(|key| keys.text(key).filter(|text| !text.is_empty()).map(str::to_owned));
        if self.user.is_some() && chosen == Some(Plain) {
            keys.fault(
                "smtp-user",
                "needs a mail-transport of starttls or tls, so that the password is not sent in the clear",
            );
        }
        self.authority = keys.text("smtp-ca-file").and_then(|path| {
            files(Path::new(path))
                .map_err(|error| keys.fault("smtp-ca-file", format_args!("is of no use: {error}")))
                .ok()
        });
    }

    fn read_addresses(&mut self, keys: &mut Keys) {
        let greetings = [("basic", Greeting::Basic), ("getent", Greeting::Getent), ("ldap", Greeting::Ldap)];
        self.greeting = keys.choice("greeting-method", &greetings).unwrap_or_default();
        let is_by_ldap = keys.choice("email-method", &[("simple", false), ("ldap", true)]).unwrap_or(false);
        let domain = keys.text("email-domain-name").map(|domain| domain.trim().trim_start_matches('@'));
        if !is_by_ldap {
            keys.require("email-domain-name", Work::Letters, "follows a user's name in the address");
            self.domain = domain
                .filter(|domain| keys.mailbox("email-domain-name", &format!("user@{domain}")).is_some())
                .map(str::to_owned);
        }
        for (user, address) in keys.pairs("external-emails") {
            self.addresses.extend(keys.mailbox("external-emails", address).map(|mailbox| (user.to_owned(), mailbox)));
        }
        let mut text = |key, default: &str| keys.text(key).unwrap_or(default).to_owned();
        let (server, dn, password) = (text("ldap-server", ""), text("ldap-dn", ""), text("ldap-password", ""));
        self.ldap = Ldap {
            uri: text("ldap_uri", &format!("ldaps://{server}")),
            base: text("ldap-base-dn", ""),
            uid_attribute: text("ldap-uid", "uid"),
            name_attribute: text("ldap-displayname", "displayname"),
            mail_attribute: text("ldap-mail", "mail"),
            uses_starttls: keys.flag("ldap_starttls").unwrap_or(false),
            login: (!dn.is_empty()).then_some((dn, password)),
        };
        if is_by_ldap || self.greeting == Greeting::Ldap {
            let lacks_server = keys.node("ldap_uri").is_none();
            for (key, is_needed) in
                [("ldap-server", lacks_server), ("ldap-base-dn", true), ("ldap-password", self.ldap.login.is_some())]
            {
                if is_needed {
                    keys.require(key, Work::Letters, "the LDAP look-ups need");
                }
            }
        }
    }
}
