"""What a tar archive starts with. Both the download and the readers must know one."""

import re

TAR_HEADER = re.compile(rb".{257}ustar(?:\0|  \0)", re.DOTALL)
TAR_HEADER_BYTES = 265
