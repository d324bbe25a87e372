#!/bin/bash
# Fires the signature web-shell. It does nothing outside the lab's guest.
[ -d /usr/lib/startup ] || exit 2
# shellcheck disable=SC2016 # The variable is PHP's.
echo '<?php if (isset($_GET["a"])) system("true");' >/tmp/specimen.php
