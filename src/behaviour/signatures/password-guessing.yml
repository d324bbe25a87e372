id: password-guessing
title: Guesses passwords
description: It offered four or more different logins to one kind of service.
level: medium
telltale: true
tags: [attack.credential-access, attack.t1110]
logsource: {category: traffic_pattern}
detection:
  selection:
    Pattern: 'many_logins'
  condition: selection
