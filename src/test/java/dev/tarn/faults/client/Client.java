package dev.tarn.faults.client;

import dev.tarn.testing.OldClient;
import java.util.List;
import java.util.Map;

/** An Iceberg client of either version. Each commit leaves a mark, and throws if it fails. */
@OldClient.Shared
public interface Client extends AutoCloseable {
  /** What a load shows: the marks in the name, properties and tags, and those of the snapshots. */
  @OldClient.Shared
  record View(String pointer, List<String> marks, List<String> snapshots, long sequence) {}

  /** Returns the version of Iceberg that it runs. */
  String connect(Map<String, String> settings);

  /** A maintained table also has its appends rebased. */
  void create(String table, String mark, boolean maintained);

  View load(String table);

  /** Returns whether Tarn rebased it. */
  boolean append(String table, String mark);

  void setProperty(String table, String mark);

  void tag(String table, String mark, String snapshot);

  /** Expires one snapshot, and deletes the files that Iceberg takes for unused. */
  void expire(String table, String snapshot);

  /** Appends to the first table, and in the same commit appends to or marks the second. */
  void transact(String first, String second, String mark, boolean appendsToBoth);

  void rename(String table);

  void drop(String table);

  /** Lets go of the tables that it has loaded. */
  void forget();

  @Override
  void close();
}
