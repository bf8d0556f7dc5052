# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# shellcheck shell=bash
# FI_SOCKADDR_IB gets FI_ENODATA and a logged reason
rig
use_layer

FI_LOG_LEVEL=warn exits 61 fi_info -t FI_EP_MSG -a FI_SOCKADDR_IB
contains err 'ofi_loopnic.*FI_SOCKADDR_IB'
