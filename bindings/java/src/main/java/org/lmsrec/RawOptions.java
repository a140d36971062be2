package org.lmsrec;

/** For a call whose options are too few for a builder of their own. */
final class RawOptions extends Options<RawOptions> {}
