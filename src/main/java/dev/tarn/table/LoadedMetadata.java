package dev.tarn.table;

import dev.tarn.catalog.Entry;

/** A table or view with its metadata. */
public record LoadedMetadata(Entry entry, MetadataFile file) {}
