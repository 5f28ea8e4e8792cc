@import dev.tarn.catalog.Kind
@import dev.tarn.history.Undrop
@import dev.tarn.console.Listing
@import dev.tarn.console.Formats
@import dev.tarn.console.View
@import dev.tarn.console.catalog.DroppedPage
@param View view
@param Listing<DroppedPage.Row> page
@if(page.isEmpty())
  <div class="card blank">
    <h2>Nothing to restore</h2>
    <p>A table or view that is dropped without purge waits here for ${Undrop.WINDOW.toDays()} days.</p>
  </div>
@else
  <section class="card">
    <header><h2>Dropped in the last ${Undrop.WINDOW.toDays()} days</h2></header>
    <ul class="rows">
      @for(var row : page.items())
        !{var dropped = row.dropped(); var name = String.join(".", dropped.levels()) + "." + dropped.name();}
        <li>
          <div class="grow">
            <span class="name">@template.part.icon(name = dropped.kind() == Kind.TABLE ? "table" : "view")<span>${name}</span></span>
            <p class="under">Dropped @template.part.ago(dropped.time()) by ${dropped.member()}. Kept until ${Formats.time(dropped.time().plus(Undrop.WINDOW))}.</p>
          </div>
          @if(!row.hasFiles())
            <span class="tag">Its files are gone</span>
          @elseif(row.mayRestore())
            <form class="actions" method="post">
              @template.part.csrf(view)
              <input type="hidden" name="id" value="${dropped.id().toString()}">
              <input name="name" placeholder="New name (optional)" aria-label="New name for ${name}" autocomplete="off">
              <button aria-label="Restore ${name}">Restore</button>
            </form>
          @endif
        </li>
      @endfor
    </ul>
    @template.part.pager(page)
  </section>
@endif
