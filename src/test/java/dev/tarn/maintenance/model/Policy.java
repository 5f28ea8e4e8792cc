package dev.tarn.maintenance.model;

import static dev.tarn.testing.Lake.TABLES;

import dev.tarn.testing.Lake;

/** The retention policies of the model, from the one that keeps least to none at all. */
enum Policy {
  KEEP_ONE("{`keepSnapshots`:1}", 1),
  KEEP_THREE("{`keepSnapshots`:3}", 3),
  KEEP_A_DAY("{`keepFor`:`86400s`}", Integer.MAX_VALUE),
  NONE("", Integer.MAX_VALUE);

  private final String body;
  private final int keptOnEachBranch;

  Policy(String body, int keptOnEachBranch) {
    this.body = body;
    this.keptOnEachBranch = keptOnEachBranch;
  }

  int keptOnEachBranch() {
    return keptOnEachBranch;
  }

  /** Whether it lets any file go within the length of a run. */
  boolean releasesFiles() {
    return keptOnEachBranch < Integer.MAX_VALUE;
  }

  void setOn(Lake lake, String table) {
    lake.tarn()
        .send(this == NONE ? "DELETE" : "PUT", TABLES + "/" + table + "/retention", body)
        .ok();
  }
}
