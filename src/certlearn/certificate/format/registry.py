"""Every version of the saved format, and the one that new files get."""

from certlearn.certificate.format.v1 import FORMAT_1
from certlearn.certificate.format.v2 import FORMAT_2

FORMATS = {format.version: format for format in (FORMAT_1, FORMAT_2)}
VERSION = max(FORMATS)
