/**
 * Course and concept recommendations for learning management systems. Start at {@link
 * org.lmsrec.Engine}.
 *
 * <p>Options, requests, records and learners are builders: each setter changes its object and
 * returns it. Threads may share one that nobody changes any more. Results never change, and hold no
 * native memory.
 *
 * <p>Paths are strings that reach the file system as UTF-8, because a {@code Path} cannot name a
 * non-ASCII file in a JVM that was started in the C locale.
 */
package org.lmsrec;
