        let odd = ALTERNATES && ((generation ^ job.odd) & 1u) == 1u;
        let beside_row = exchange(thread, generation, row0, row_last);
        let low$ = next_words(odd, low_words(row$-1), low_words(row$), low_words(row$+1)); // for each row
        let high$ = next_words(odd, high_words(row$-1), high_words(row$), high_words(row$+1)); // for each row
        row$ = Row(low$, high$); // for each row
