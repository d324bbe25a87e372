"""CVE-2023-23934: does a nameless cookie pass for one with a protected name?"""

from werkzeug.http import parse_cookie

cookies = parse_cookie("=__Host-session=other")
print("VULNERABLE" if "__Host-session" in cookies else "safe")
