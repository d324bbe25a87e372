# A shared server. Keep seccomp.json beside this file.
services:
  blastcell:
    image: localhost/blastcell:latest
    command: serve --listen 0.0.0.0:8470
    restart: unless-stopped
    ports:
      - 127.0.0.1:8470:8470 # For other hosts, add --tls-cert and --tls-key above, or use a proxy.
    environment:
      BLASTCELL_ACCEL: ${BLASTCELL_ACCEL:-auto}
      # BLASTCELL_KEEP_DAYS: 90
      BLASTCELL_REQUIRE_KVM: ${BLASTCELL_REQUIRE_KVM:-0}
    devices:
      - /dev/net/tun
      # - /dev/kvm
    # group_add: ["104"] # With /dev/kvm: the number that `stat -c %g /dev/kvm` prints.
    cap_drop: [ALL]
    security_opt:
      - seccomp=seccomp.json
      - apparmor=${BLASTCELL_APPARMOR:-unconfined}
      - no-new-privileges
    read_only: true
    tmpfs: ["/tmp:exec"]
    volumes:
      - state:/var/lib/blastcell
      - downloads:/var/cache/blastcell

volumes:
  state:
  downloads:
