// A stand-in for <xlocale.h>, which conda-forge's server headers include and glibc has merged into <locale.h>.
#pragma once

#include <locale.h>
