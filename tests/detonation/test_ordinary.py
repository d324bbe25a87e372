"""Ordinary Debian programs with ordinary arguments must not raise an alarm."""

from collections import Counter

from tests.support.detonation import signatures

USES = """arch; b2sum /etc/passwd; base32 /etc/issue; base64 /etc/issue; basename /a/b;
bash -c 'echo hi'; busybox ls /; bzip2 -k /home/user/Documents/todo.txt; cat /etc/os-release;
chmod 600 /home/user/Documents/todo.txt; cksum /etc/passwd; cmp /etc/issue /etc/issue.net;
comm /etc/issue /etc/issue; cp -r /home/user/Documents /tmp/copy; curl -s https://www.example/;
cut -d: -f1 /etc/passwd; dash -c 'echo hi'; date -u; dd if=/dev/urandom of=/tmp/r count=8; df -h;
diff /etc/issue /etc/issue.net; dig www.example; dir /etc; dirname /a/b; dpkg -l bash;
dpkg-query -W; du -sh /usr/share/doc; echo hi; env; expand /etc/fstab; expr 1 + 2; factor 91;
file /usr/bin/ls; find /home/user -name '*.csv'; findmnt; fmt /etc/motd; fold -w 20 /etc/motd;
free -m; getconf PAGESIZE; getent passwd user; grep -r budget /home/user/Documents; groups;
gzip -r /home/user/Documents; head /etc/passwd; hostname; iconv -l; id; install -d /tmp/a/b;
ip address; jq -n 1; join /etc/issue /etc/issue; ldd /usr/bin/ls; ln -s /etc /tmp/etc; locale;
ls -la /home/user; lsblk; lscpu; lsof -u user; lz4 /etc/passwd /tmp/p.lz4; mawk 1 /etc/issue;
md5sum /etc/passwd; mkdir /tmp/new; mktemp; mount; mv /home/user/Documents /home/user/Old;
netstat -tn; nice true; nl /etc/issue; nproc; od -c /etc/issue; openssl rand -hex 8;
paste /etc/issue /etc/issue; perl -e 'print 1'; pgrep cron; ping -c 1 www.example; printenv HOME;
ps aux; pwd; python3 -m json.tool --help; readlink -f /bin/sh; realpath /bin; rev /etc/issue;
rm /home/user/Documents/todo.txt; sed s/a/b/ /etc/issue; seq 10; sha256sum /etc/passwd;
shuf -i 1-9; sleep 5; sort /etc/passwd; split -l 5 /etc/passwd; ss -tan; stat /etc;
tar czf /tmp/d.tgz /home/user/Documents; top -bn1; touch /tmp/t; uname -a; uptime;
wc /etc/passwd; wget -q http://www.example/page; whoami; xz -k /home/user/Documents/todo.txt;
zip -r /tmp/d.zip /home/user/Documents; zstd /etc/passwd -o /tmp/p.zst"""


def test_ordinary_programs_raise_no_alarm(detonate):
    uses = [use.strip() for use in USES.split(";")]
    assert len({use.split()[0] for use in uses}) >= 100
    verdicts, remarks = Counter(), {}
    for use in uses:
        report = detonate(f"exec {use}")
        assert len(report["processes"]) >= 2, use
        verdicts[report["verdict"]] += 1
        if report["verdict"] != "no_findings":
            remarks[use] = (report["reasons"], signatures(report))
    print(verdicts, remarks)
    assert verdicts["malicious"] == 0, remarks
    assert verdicts["suspicious"] <= 2, remarks
    assert verdicts["no_findings"] >= 100, remarks
