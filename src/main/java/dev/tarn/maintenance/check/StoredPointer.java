package dev.tarn.maintenance.check;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.change.Pointer;
import dev.tarn.storage.Location;
import java.util.List;
import java.util.UUID;

/**
 * What the database says of a live or dropped table or view.
 *
 * @param sound false while it is held because storage may be ahead of the pointer
 * @param reported the later metadata files that have been found since the restore
 */
record StoredPointer(
    UUID id,
    Catalog catalog,
    Kind kind,
    EntryName name,
    String resource,
    boolean live,
    boolean sound,
    List<Location> claims,
    Pointer pointer,
    List<String> reported) {}
