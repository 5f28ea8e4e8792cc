package dev.tarn.table.commit;

import dev.tarn.access.Caller;
import dev.tarn.catalog.Entry;
import dev.tarn.change.Pointer;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * The everyday commit, to one table that takes no new claim, as one statement: the region's fence,
 * the swap, its history, its audit event and its receipt. Where it does not apply, the commit is
 * tried again step by step, which tells why.
 */
final class QuickSwapDao {
  private QuickSwapDao() {}

  static boolean fits(List<PreparedCommit> drafts) {
    PreparedCommit draft = drafts.get(0);
    return drafts.size() == 1
        && draft.isChange()
        // The search index follows only the longer way, by its trigger on the entry table.
        && !draft.redescribes()
        && draft.base().committed() != null
        && draft.claims().added().isEmpty();
  }

  static boolean swap(Handle sql, String region, Caller caller, PreparedCommit draft) {
    Entry entry = draft.base();
    Pointer pointer = draft.file().pointer();
    Caller.RetryKey key = caller.retryKey();
    return sql.execute(
            """
            with swapped as (
              update entry
              set metadata_location = ?, metadata_sha256 = ?, metadata_bytes = ?, updated_by = ?,
                  version = version + 1, updated_at = now()
              where id = ? and version = ? and (select begin_write(?)) is null
              returning *),
            remembered as (
              insert into history (entry_id, version, metadata_location, metadata_sha256, metadata_bytes, summary, member)
              select id, version, metadata_location, metadata_sha256, metadata_bytes, ?, updated_by from swapped),
            receipted as (
              insert into receipt (member, key, fingerprint, status, outcome)
              select updated_by, key, decode(?, 'hex'), 200, id::text from swapped, unnest(array[nullif(?, '')::uuid]) key
              where key is not null)
            insert into audit_event (member, action, resource, resource_id, detail, request_id)
            select updated_by, ?, ?, id, metadata_location, ? from swapped
            """,
            pointer.location(),
            pointer.sha256().asBytes(),
            pointer.bytes(),
            caller.member(),
            entry.id(),
            entry.version(),
            region,
            draft.summary(),
            key == null ? "" : key.fingerprint().toString(),
            key == null ? "" : key.key().toString(),
            entry.kind().action(draft.verb()),
            entry.resource().name(),
            caller.requestId())
        == 1;
  }
}
