//! Hands a mail to an SMTP server or to sendmail.

use std::error::Error;
use std::io::{Seek, Write};
use std::process::Command;
use std::time::Duration;

use gresky::alert::{Body, Post, Transport};
use gresky::command::{self, Running};
use lettre::message::header::{HeaderName, HeaderValue};
use lettre::message::{Mailbox, MultiPart};
use lettre::transport::smtp::client::{Certificate, Tls, TlsParameters};
use lettre::{Message, SmtpTransport, Transport as _};

use crate::render::one_line;

const TIMEOUT: Duration = Duration::from_secs(60);
const PASSWORD_VARIABLE: &str = "JOBSTATS_SMTP_PASSWORD";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Mailer<'a> {
    post: &'a Post,
    smtp: Option<SmtpTransport>,
    /// Why the server is not tried again.
    outage: Option<String>,
}

impl<'a> Mailer<'a> {
    pub fn new(post: &'a Post) -> Self {
        Self { post, smtp: None, outage: None }
    }

    /// `Ok` once the server has accepted it.
    pub fn send(&mut self, to: &Mailbox, subject: &str, body: &Body) -> std::result::Result<(), String> {
        let message = self.message(to, subject, body).map_err(|error| error.to_string())?;
        let post = self.post;
        if post.transport == Transport::Sendmail {
            return sendmail(&message).map_err(|error| format!("sendmail: {error}"));
        }
        self.outage.clone().map_or(Ok(()), Err)?;
        let worded = |error: &dyn Error| {
            // A server may repeat what it was told.
            let said = password(post).map_or(error.to_string(), |password| error.to_string().replace(&password, "***"));
            format!("{}:{}: {said}", post.server, post.port)
        };
        let smtp = match &self.smtp {
            Some(smtp) => smtp,
            None => self.smtp.insert(smtp(post).map_err(|error| worded(&*error))?),
        };
        smtp.send(&message).map(drop).map_err(|error| {
            // A refusal is of this mail alone, unless the server will not even open a session.
            self.outage = smtp.test_connection().is_err().then(|| worded(&error));
            worded(&error)
        })
    }

    fn message(&self, to: &Mailbox, subject: &str, body: &Body) -> Result<Message> {
        let mut message = Message::builder()
            .from(self.post.sender.clone().ok_or("there is no sender")?)
            .to(to.clone())
            .subject(one_line(subject.trim()))
            .message_id(None)
            .raw_header(HeaderValue::new(HeaderName::new_from_ascii_str("Auto-Submitted"), "auto-generated".into()));
        if let Some(address) = &self.post.reply_to {
            message = message.reply_to(address.clone());
        }
        Ok(message.multipart(MultiPart::alternative_plain_html(body.text.clone(), body.html.clone()))?)
    }
}

fn password(post: &Post) -> Option<String> {
    std::env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty()).or(post.password.clone())
}

fn smtp(post: &Post) -> Result<SmtpTransport> {
    let secured = || -> Result<_> {
        let authorities = post.authority.iter().map(|pem| Certificate::from_pem(pem.as_bytes()));
        let mut parameters = TlsParameters::builder(post.server.clone());
        for authority in authorities {
            parameters = parameters.add_root_certificate(authority?);
        }
        Ok(parameters.build()?)
    };
    let tls = match post.transport {
        Transport::StartTls => Tls::Required(secured()?),
        Transport::Tls => Tls::Wrapper(secured()?),
        Transport::Plain | Transport::Sendmail => Tls::None,
    };
    let login = post.user.clone().zip(password(post)).filter(|_| !matches!(tls, Tls::None));
    let builder = SmtpTransport::builder_dangerous(&post.server).port(post.port).timeout(Some(TIMEOUT)).tls(tls);
    Ok(login.into_iter().fold(builder, |builder, login| builder.credentials(login.into())).build())
}

fn sendmail(message: &Message) -> Result<()> {
    // cron's PATH lacks /usr/sbin.
    let mut program = Command::new(command::find("sendmail").unwrap_or("/usr/sbin/sendmail".into()));
    let envelope = message.envelope();
    program
        .args(["-i", "-f"])
        .args(envelope.from().map(ToString::to_string))
        .arg("--")
        .args(envelope.to().iter().map(ToString::to_string));
    let mut text = tempfile::tempfile()?;
    text.write_all(String::from_utf8_lossy(&message.formatted()).replace("\r\n", "\n").as_bytes())?;
    text.rewind()?;
    Ok(Running::fed(program.env_remove(PASSWORD_VARIABLE), text, TIMEOUT)?.output().map(drop)?)
}
