/* Kissat's API, and the headers through which its own binary lists options and writes proofs. */
#include "kissat.h"

#include "file.h"
#include "options.h"
#include "proof.h"
