package dev.tarn.api.admin;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.tarn.access.Caller;
import dev.tarn.access.Members;
import dev.tarn.access.Resource;
import dev.tarn.access.audit.AuditDao.Event;
import dev.tarn.access.audit.AuditDao.Filter;
import dev.tarn.catalog.admin.AuditTrail;
import dev.tarn.db.Page;
import dev.tarn.http.Paging;
import dev.tarn.http.Reply;
import dev.tarn.http.Request;
import dev.tarn.http.Route;
import dev.tarn.storage.Text;
import java.time.Instant;
import java.util.Set;
import org.apache.iceberg.exceptions.BadRequestException;

/** The audit trail. */
public record AuditRoute(AuditTrail trail) {
  private static final Instant END_OF_TIME = Instant.parse("9999-01-01T00:00:00Z");

  public Route route() {
    return Route.get("/tarn/v1/audit", this::list);
  }

  private Reply list(Request request) {
    Page.Request asked = Paging.request(request);
    String member = request.query("member").orElse("").strip();
    Filter filter =
        new Filter(
            resource(request.query("resource").orElse("")),
            member.isEmpty() || new Caller(member, Set.of(), null).isAdministrator()
                ? member
                : Members.parse(member),
            request.time("since").orElse(Instant.EPOCH),
            request.time("until").orElse(END_OF_TIME),
            Paging.number(asked),
            asked.limit());
    Page<Event> page =
        asked.of(trail.list(request.caller(), filter), event -> Long.toString(event.id()));
    return Paging.reply("events", page);
  }

  /** The trail's own spelling of a resource's path. */
  private static String resource(String typed) {
    String name =
        Splitter.on('/')
            .omitEmptyStrings()
            .splitToStream(typed.strip())
            .map(Request::decode)
            .map(Resource::escape)
            .collect(joining("/"));
    if (!Text.isPrintable(name) || !name.matches("|(projects|serviceAccounts)/.+")) {
      throw new BadRequestException(
          "Cannot read the resource %s. Write a path such as projects/P/catalogs/C.",
          Text.quote(typed));
    }
    return name;
  }
}
