package dev.tarn.storage;

import java.time.Instant;

/**
 * A file as a listing shows it.
 *
 * @param modified by the storage service's clock, which may round it down to a second
 */
public record StoredFile(String location, long bytes, Instant modified) {}
