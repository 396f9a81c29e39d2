# Perl's numbers, patterns, sorting and digests.
use strict;
use warnings;
use Digest::SHA qw(sha256_hex);
use POSIX ();

srand 1;
my @numbers = map { rand() * 10**(rand(12) - 6) } 1 .. 2000;
my $text = join ' ', map { sprintf '%.17g', POSIX::tan($_) + log($_) * sqrt($_)**1.5 } @numbers;
my %counts;
$counts{$1}++ while $text =~ /(\d)\1+/g;
print "$_ $counts{$_}\n" for sort keys %counts;
print sha256_hex($text), "\n", sha256_hex(pack 'f*', sort { $a <=> $b } split ' ', $text), "\n";
