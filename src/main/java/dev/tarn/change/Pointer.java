package dev.tarn.change;

import com.google.common.hash.HashCode;

/**
 * A metadata file as Tarn recorded it.
 *
 * @param sha256 of the JSON, uncompressed
 * @param bytes the length of the JSON, uncompressed
 */
public record Pointer(String location, HashCode sha256, int bytes) {}
