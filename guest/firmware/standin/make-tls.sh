#!/bin/bash
# Mbed TLS, as `libtls.a` and `include`. Its 2.28 series still speaks TLS 1.0, as old devices do.
# shellcheck source=guest/firmware/standin/common.sh
source "$(dirname "$0")/common.sh"

download_source mbedtls
sed -Ei '/^#define MBEDTLS_REMOVE_(ARC4|3DES)_CIPHERSUITES/d' include/mbedtls/config.h
quietly make -C library -j"$(nproc)" static CC=target-gcc AR=target-ar \
  CFLAGS="-O1 -w -ffunction-sections -fno-pie -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64"
target-ar rcs "$out/libtls.a" library/*.o
cp -r include "$out/include"
