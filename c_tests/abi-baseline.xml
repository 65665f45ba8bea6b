<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_GRESKY_ERROR_AMBIGUOUS' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_ARGUMENT' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_FAILED' size='9' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_GPU_LOST' size='10' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_INTERNAL' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_IO' size='7' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_LIMIT' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_NOT_FOUND' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_ERROR_PARSE' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_FORMAT_JSON' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_FORMAT_LINE' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_FORMAT_TEXT' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_LEVEL_ERROR' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_LEVEL_OK' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_LEVEL_WARNING' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OK' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_CONF' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_LSCPU' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_NODE' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_SLURM_VERSION' size='7' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_SYSROOT' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_OPTION_TOPO' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SHARE_SHARED' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SHARE_UNKNOWN' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SHARE_WHOLE' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SWITCH_ALL_NODES' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SWITCH_NO_HARDWARE' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_AUTO' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_DEVICES' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_GRES' size='6' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_NODE' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_REQUEST' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_SYNTAX_TRES' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_UNIT_BYTES' size='2' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_UNIT_COUNT' size='1' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_UNIT_JOULES' size='4' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_UNIT_PERCENT' size='5' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_GRESKY_UNIT_SECONDS' size='3' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_abi_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_check' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_epilog' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count_batch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_gpu_count_packed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_expand' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_fold' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_hostlist_packed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_job_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_job_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_job_from_environment' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_job_gpu' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_last_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_enable' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_new' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_options_set' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_prolog' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_finding' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_not_checked' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_render' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_report_summary' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_entry' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_parse' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_totals' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_tres_type' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_gresky_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='probe.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='type-id-1'/>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='816' id='type-id-2'>
      <subrange length='102' type-id='type-id-3' id='type-id-4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='824' id='type-id-5'>
      <subrange length='103' type-id='type-id-3' id='type-id-6'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='80' id='type-id-7'>
      <subrange length='10' type-id='type-id-3' id='type-id-8'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='8' id='type-id-9'>
      <subrange length='1' type-id='type-id-3' id='type-id-10'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='16' id='type-id-11'>
      <subrange length='2' type-id='type-id-3' id='type-id-12'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='24' id='type-id-13'>
      <subrange length='3' type-id='type-id-3' id='type-id-14'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='32' id='type-id-15'>
      <subrange length='4' type-id='type-id-3' id='type-id-16'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='40' id='type-id-17'>
      <subrange length='5' type-id='type-id-3' id='type-id-18'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='48' id='type-id-19'>
      <subrange length='6' type-id='type-id-3' id='type-id-20'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='56' id='type-id-21'>
      <subrange length='7' type-id='type-id-3' id='type-id-22'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='64' id='type-id-23'>
      <subrange length='8' type-id='type-id-3' id='type-id-24'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='type-id-1' size-in-bits='72' id='type-id-25'>
      <subrange length='9' type-id='type-id-3' id='type-id-26'/>
    </array-type-def>
    <class-decl name='gresky_entry' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-27'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='detail' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='value' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='unit' type-id='type-id-30' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_finding' size-in-bits='640' is-struct='yes' visibility='default' id='type-id-31'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='severity' type-id='type-id-32' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='code' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='message' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='effect' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='file' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='source' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fix' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='advice' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='nodes' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='further_edits' type-id='type-id-34' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_gpu' size-in-bits='448' is-struct='yes' visibility='default' id='type-id-35'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='index' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='share' type-id='type-id-36' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='device' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='pci' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='uuid' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='mig_uuid' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='is_mig' type-id='type-id-33' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_gpu_type' size-in-bits='128' is-struct='yes' visibility='default' id='type-id-37'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='gpus' type-id='type-id-29' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_job_info' size-in-bits='576' is-struct='yes' visibility='default' id='type-id-38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='job_id' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='het_job_id' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='restart_count' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='uid' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cluster' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='node' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='gpus' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='device_count' type-id='type-id-34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='lost' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='note' type-id='type-id-28' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_summary' size-in-bits='320' is-struct='yes' visibility='default' id='type-id-39'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='verdict' type-id='type-id-32' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='version_is_assumed' type-id='type-id-33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slurm_version' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='nodes' type-id='type-id-28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='finding_count' type-id='type-id-34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='not_checked_count' type-id='type-id-34' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gresky_totals' size-in-bits='384' is-struct='yes' visibility='default' id='type-id-40'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='gpus' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='untyped' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shards' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='mps' type-id='type-id-29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='type_count' type-id='type-id-34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='entry_count' type-id='type-id-34' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint32_t' type-id='type-id-41' id='type-id-42'/>
    <typedef-decl name='__uint64_t' type-id='type-id-3' id='type-id-43'/>
    <typedef-decl name='gresky_echo' type-id='type-id-44' id='type-id-45'/>
    <typedef-decl name='gresky_format' type-id='type-id-33' id='type-id-46'/>
    <typedef-decl name='gresky_level' type-id='type-id-33' id='type-id-32'/>
    <typedef-decl name='gresky_option' type-id='type-id-33' id='type-id-47'/>
    <typedef-decl name='gresky_share' type-id='type-id-33' id='type-id-36'/>
    <typedef-decl name='gresky_status' type-id='type-id-33' id='type-id-48'/>
    <typedef-decl name='gresky_switch' type-id='type-id-33' id='type-id-49'/>
    <typedef-decl name='gresky_syntax' type-id='type-id-33' id='type-id-50'/>
    <typedef-decl name='gresky_unit' type-id='type-id-33' id='type-id-30'/>
    <typedef-decl name='size_t' type-id='type-id-3' id='type-id-34'/>
    <typedef-decl name='uint32_t' type-id='type-id-42' id='type-id-33'/>
    <typedef-decl name='uint64_t' type-id='type-id-43' id='type-id-29'/>
    <type-decl name='unsigned int' size-in-bits='32' id='type-id-41'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='type-id-3'/>
    <qualified-type-def type-id='type-id-1' const='yes' id='type-id-51'/>
    <pointer-type-def type-id='type-id-51' size-in-bits='64' id='type-id-28'/>
    <pointer-type-def type-id='type-id-52' size-in-bits='64' id='type-id-53'/>
    <qualified-type-def type-id='type-id-28' const='yes' id='type-id-54'/>
    <pointer-type-def type-id='type-id-54' size-in-bits='64' id='type-id-55'/>
    <pointer-type-def type-id='type-id-28' size-in-bits='64' id='type-id-56'/>
    <qualified-type-def type-id='type-id-27' const='yes' id='type-id-57'/>
    <pointer-type-def type-id='type-id-57' size-in-bits='64' id='type-id-58'/>
    <pointer-type-def type-id='type-id-58' size-in-bits='64' id='type-id-59'/>
    <qualified-type-def type-id='type-id-31' const='yes' id='type-id-60'/>
    <pointer-type-def type-id='type-id-60' size-in-bits='64' id='type-id-61'/>
    <pointer-type-def type-id='type-id-61' size-in-bits='64' id='type-id-62'/>
    <qualified-type-def type-id='type-id-35' const='yes' id='type-id-63'/>
    <pointer-type-def type-id='type-id-63' size-in-bits='64' id='type-id-64'/>
    <pointer-type-def type-id='type-id-64' size-in-bits='64' id='type-id-65'/>
    <qualified-type-def type-id='type-id-37' const='yes' id='type-id-66'/>
    <pointer-type-def type-id='type-id-66' size-in-bits='64' id='type-id-67'/>
    <pointer-type-def type-id='type-id-67' size-in-bits='64' id='type-id-68'/>
    <qualified-type-def type-id='type-id-69' const='yes' id='type-id-70'/>
    <pointer-type-def type-id='type-id-70' size-in-bits='64' id='type-id-71'/>
    <qualified-type-def type-id='type-id-72' const='yes' id='type-id-73'/>
    <pointer-type-def type-id='type-id-73' size-in-bits='64' id='type-id-74'/>
    <qualified-type-def type-id='type-id-38' const='yes' id='type-id-75'/>
    <pointer-type-def type-id='type-id-75' size-in-bits='64' id='type-id-76'/>
    <pointer-type-def type-id='type-id-76' size-in-bits='64' id='type-id-77'/>
    <qualified-type-def type-id='type-id-78' const='yes' id='type-id-79'/>
    <pointer-type-def type-id='type-id-79' size-in-bits='64' id='type-id-80'/>
    <qualified-type-def type-id='type-id-81' const='yes' id='type-id-82'/>
    <pointer-type-def type-id='type-id-82' size-in-bits='64' id='type-id-83'/>
    <qualified-type-def type-id='type-id-39' const='yes' id='type-id-84'/>
    <pointer-type-def type-id='type-id-84' size-in-bits='64' id='type-id-85'/>
    <pointer-type-def type-id='type-id-85' size-in-bits='64' id='type-id-86'/>
    <qualified-type-def type-id='type-id-40' const='yes' id='type-id-87'/>
    <pointer-type-def type-id='type-id-87' size-in-bits='64' id='type-id-88'/>
    <pointer-type-def type-id='type-id-88' size-in-bits='64' id='type-id-89'/>
    <qualified-type-def type-id='type-id-90' const='yes' id='type-id-91'/>
    <pointer-type-def type-id='type-id-91' size-in-bits='64' id='type-id-92'/>
    <pointer-type-def type-id='type-id-69' size-in-bits='64' id='type-id-93'/>
    <pointer-type-def type-id='type-id-93' size-in-bits='64' id='type-id-94'/>
    <pointer-type-def type-id='type-id-72' size-in-bits='64' id='type-id-95'/>
    <pointer-type-def type-id='type-id-95' size-in-bits='64' id='type-id-96'/>
    <pointer-type-def type-id='type-id-78' size-in-bits='64' id='type-id-97'/>
    <pointer-type-def type-id='type-id-97' size-in-bits='64' id='type-id-98'/>
    <pointer-type-def type-id='type-id-81' size-in-bits='64' id='type-id-99'/>
    <pointer-type-def type-id='type-id-99' size-in-bits='64' id='type-id-100'/>
    <pointer-type-def type-id='type-id-48' size-in-bits='64' id='type-id-101'/>
    <pointer-type-def type-id='type-id-90' size-in-bits='64' id='type-id-102'/>
    <pointer-type-def type-id='type-id-102' size-in-bits='64' id='type-id-103'/>
    <pointer-type-def type-id='type-id-34' size-in-bits='64' id='type-id-104'/>
    <pointer-type-def type-id='type-id-105' size-in-bits='64' id='type-id-106'/>
    <pointer-type-def type-id='type-id-107' size-in-bits='64' id='type-id-108'/>
    <pointer-type-def type-id='type-id-109' size-in-bits='64' id='type-id-110'/>
    <pointer-type-def type-id='type-id-111' size-in-bits='64' id='type-id-112'/>
    <pointer-type-def type-id='type-id-113' size-in-bits='64' id='type-id-114'/>
    <pointer-type-def type-id='type-id-115' size-in-bits='64' id='type-id-116'/>
    <pointer-type-def type-id='type-id-117' size-in-bits='64' id='type-id-118'/>
    <pointer-type-def type-id='type-id-119' size-in-bits='64' id='type-id-120'/>
    <pointer-type-def type-id='type-id-121' size-in-bits='64' id='type-id-122'/>
    <pointer-type-def type-id='type-id-123' size-in-bits='64' id='type-id-124'/>
    <pointer-type-def type-id='type-id-125' size-in-bits='64' id='type-id-126'/>
    <pointer-type-def type-id='type-id-127' size-in-bits='64' id='type-id-128'/>
    <pointer-type-def type-id='type-id-129' size-in-bits='64' id='type-id-130'/>
    <pointer-type-def type-id='type-id-131' size-in-bits='64' id='type-id-132'/>
    <pointer-type-def type-id='type-id-133' size-in-bits='64' id='type-id-134'/>
    <pointer-type-def type-id='type-id-135' size-in-bits='64' id='type-id-136'/>
    <pointer-type-def type-id='type-id-137' size-in-bits='64' id='type-id-138'/>
    <pointer-type-def type-id='type-id-139' size-in-bits='64' id='type-id-140'/>
    <pointer-type-def type-id='type-id-141' size-in-bits='64' id='type-id-142'/>
    <pointer-type-def type-id='type-id-143' size-in-bits='64' id='type-id-144'/>
    <pointer-type-def type-id='type-id-145' size-in-bits='64' id='type-id-146'/>
    <pointer-type-def type-id='type-id-147' size-in-bits='64' id='type-id-148'/>
    <pointer-type-def type-id='type-id-149' size-in-bits='64' id='type-id-150'/>
    <pointer-type-def type-id='type-id-151' size-in-bits='64' id='type-id-152'/>
    <pointer-type-def type-id='type-id-153' size-in-bits='64' id='type-id-154'/>
    <pointer-type-def type-id='type-id-29' size-in-bits='64' id='type-id-155'/>
    <pointer-type-def type-id='type-id-156' size-in-bits='64' id='type-id-44'/>
    <pointer-type-def type-id='type-id-157' size-in-bits='64' id='type-id-158'/>
    <pointer-type-def type-id='type-id-159' size-in-bits='64' id='type-id-160'/>
    <pointer-type-def type-id='type-id-161' size-in-bits='64' id='type-id-162'/>
    <pointer-type-def type-id='type-id-163' size-in-bits='64' id='type-id-164'/>
    <pointer-type-def type-id='type-id-165' size-in-bits='64' id='type-id-166'/>
    <class-decl name='gresky_hostlist' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-69'/>
    <class-decl name='gresky_job' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-72'/>
    <class-decl name='gresky_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-78'/>
    <class-decl name='gresky_report' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-81'/>
    <class-decl name='gresky_tres' is-struct='yes' visibility='default' is-declaration-only='yes' id='type-id-90'/>
    <type-decl name='void' id='type-id-167'/>
    <var-decl name='abi_gresky_abi_version' type-id='type-id-154' mangled-name='abi_gresky_abi_version' visibility='default' elf-symbol-id='abi_gresky_abi_version'/>
    <var-decl name='abi_gresky_check' type-id='type-id-128' mangled-name='abi_gresky_check' visibility='default' elf-symbol-id='abi_gresky_check'/>
    <var-decl name='abi_gresky_epilog' type-id='type-id-152' mangled-name='abi_gresky_epilog' visibility='default' elf-symbol-id='abi_gresky_epilog'/>
    <var-decl name='abi_gresky_gpu_count' type-id='type-id-112' mangled-name='abi_gresky_gpu_count' visibility='default' elf-symbol-id='abi_gresky_gpu_count'/>
    <var-decl name='abi_gresky_gpu_count_batch' type-id='type-id-106' mangled-name='abi_gresky_gpu_count_batch' visibility='default' elf-symbol-id='abi_gresky_gpu_count_batch'/>
    <var-decl name='abi_gresky_gpu_count_packed' type-id='type-id-114' mangled-name='abi_gresky_gpu_count_packed' visibility='default' elf-symbol-id='abi_gresky_gpu_count_packed'/>
    <var-decl name='abi_gresky_hostlist_count' type-id='type-id-120' mangled-name='abi_gresky_hostlist_count' visibility='default' elf-symbol-id='abi_gresky_hostlist_count'/>
    <var-decl name='abi_gresky_hostlist_expand' type-id='type-id-108' mangled-name='abi_gresky_hostlist_expand' visibility='default' elf-symbol-id='abi_gresky_hostlist_expand'/>
    <var-decl name='abi_gresky_hostlist_fold' type-id='type-id-116' mangled-name='abi_gresky_hostlist_fold' visibility='default' elf-symbol-id='abi_gresky_hostlist_fold'/>
    <var-decl name='abi_gresky_hostlist_free' type-id='type-id-158' mangled-name='abi_gresky_hostlist_free' visibility='default' elf-symbol-id='abi_gresky_hostlist_free'/>
    <var-decl name='abi_gresky_hostlist_name' type-id='type-id-122' mangled-name='abi_gresky_hostlist_name' visibility='default' elf-symbol-id='abi_gresky_hostlist_name'/>
    <var-decl name='abi_gresky_hostlist_packed' type-id='type-id-118' mangled-name='abi_gresky_hostlist_packed' visibility='default' elf-symbol-id='abi_gresky_hostlist_packed'/>
    <var-decl name='abi_gresky_job_describe' type-id='type-id-124' mangled-name='abi_gresky_job_describe' visibility='default' elf-symbol-id='abi_gresky_job_describe'/>
    <var-decl name='abi_gresky_job_free' type-id='type-id-160' mangled-name='abi_gresky_job_free' visibility='default' elf-symbol-id='abi_gresky_job_free'/>
    <var-decl name='abi_gresky_job_from_environment' type-id='type-id-144' mangled-name='abi_gresky_job_from_environment' visibility='default' elf-symbol-id='abi_gresky_job_from_environment'/>
    <var-decl name='abi_gresky_job_gpu' type-id='type-id-126' mangled-name='abi_gresky_job_gpu' visibility='default' elf-symbol-id='abi_gresky_job_gpu'/>
    <var-decl name='abi_gresky_last_error' type-id='type-id-53' mangled-name='abi_gresky_last_error' visibility='default' elf-symbol-id='abi_gresky_last_error'/>
    <var-decl name='abi_gresky_options_enable' type-id='type-id-150' mangled-name='abi_gresky_options_enable' visibility='default' elf-symbol-id='abi_gresky_options_enable'/>
    <var-decl name='abi_gresky_options_free' type-id='type-id-162' mangled-name='abi_gresky_options_free' visibility='default' elf-symbol-id='abi_gresky_options_free'/>
    <var-decl name='abi_gresky_options_new' type-id='type-id-146' mangled-name='abi_gresky_options_new' visibility='default' elf-symbol-id='abi_gresky_options_new'/>
    <var-decl name='abi_gresky_options_set' type-id='type-id-148' mangled-name='abi_gresky_options_set' visibility='default' elf-symbol-id='abi_gresky_options_set'/>
    <var-decl name='abi_gresky_prolog' type-id='type-id-152' mangled-name='abi_gresky_prolog' visibility='default' elf-symbol-id='abi_gresky_prolog'/>
    <var-decl name='abi_gresky_report_finding' type-id='type-id-136' mangled-name='abi_gresky_report_finding' visibility='default' elf-symbol-id='abi_gresky_report_finding'/>
    <var-decl name='abi_gresky_report_free' type-id='type-id-164' mangled-name='abi_gresky_report_free' visibility='default' elf-symbol-id='abi_gresky_report_free'/>
    <var-decl name='abi_gresky_report_not_checked' type-id='type-id-134' mangled-name='abi_gresky_report_not_checked' visibility='default' elf-symbol-id='abi_gresky_report_not_checked'/>
    <var-decl name='abi_gresky_report_render' type-id='type-id-132' mangled-name='abi_gresky_report_render' visibility='default' elf-symbol-id='abi_gresky_report_render'/>
    <var-decl name='abi_gresky_report_summary' type-id='type-id-130' mangled-name='abi_gresky_report_summary' visibility='default' elf-symbol-id='abi_gresky_report_summary'/>
    <var-decl name='abi_gresky_tres_entry' type-id='type-id-140' mangled-name='abi_gresky_tres_entry' visibility='default' elf-symbol-id='abi_gresky_tres_entry'/>
    <var-decl name='abi_gresky_tres_free' type-id='type-id-166' mangled-name='abi_gresky_tres_free' visibility='default' elf-symbol-id='abi_gresky_tres_free'/>
    <var-decl name='abi_gresky_tres_parse' type-id='type-id-110' mangled-name='abi_gresky_tres_parse' visibility='default' elf-symbol-id='abi_gresky_tres_parse'/>
    <var-decl name='abi_gresky_tres_totals' type-id='type-id-138' mangled-name='abi_gresky_tres_totals' visibility='default' elf-symbol-id='abi_gresky_tres_totals'/>
    <var-decl name='abi_gresky_tres_type' type-id='type-id-142' mangled-name='abi_gresky_tres_type' visibility='default' elf-symbol-id='abi_gresky_tres_type'/>
    <var-decl name='abi_gresky_version' type-id='type-id-53' mangled-name='abi_gresky_version' visibility='default' elf-symbol-id='abi_gresky_version'/>
    <var-decl name='abi_GRESKY_OK' type-id='type-id-9' mangled-name='abi_GRESKY_OK' visibility='default' elf-symbol-id='abi_GRESKY_OK'/>
    <var-decl name='abi_GRESKY_ERROR_ARGUMENT' type-id='type-id-11' mangled-name='abi_GRESKY_ERROR_ARGUMENT' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_ARGUMENT'/>
    <var-decl name='abi_GRESKY_ERROR_PARSE' type-id='type-id-13' mangled-name='abi_GRESKY_ERROR_PARSE' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_PARSE'/>
    <var-decl name='abi_GRESKY_ERROR_AMBIGUOUS' type-id='type-id-15' mangled-name='abi_GRESKY_ERROR_AMBIGUOUS' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_AMBIGUOUS'/>
    <var-decl name='abi_GRESKY_ERROR_LIMIT' type-id='type-id-17' mangled-name='abi_GRESKY_ERROR_LIMIT' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_LIMIT'/>
    <var-decl name='abi_GRESKY_ERROR_NOT_FOUND' type-id='type-id-19' mangled-name='abi_GRESKY_ERROR_NOT_FOUND' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_NOT_FOUND'/>
    <var-decl name='abi_GRESKY_ERROR_IO' type-id='type-id-21' mangled-name='abi_GRESKY_ERROR_IO' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_IO'/>
    <var-decl name='abi_GRESKY_ERROR_INTERNAL' type-id='type-id-23' mangled-name='abi_GRESKY_ERROR_INTERNAL' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_INTERNAL'/>
    <var-decl name='abi_GRESKY_ERROR_FAILED' type-id='type-id-25' mangled-name='abi_GRESKY_ERROR_FAILED' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_FAILED'/>
    <var-decl name='abi_GRESKY_ERROR_GPU_LOST' type-id='type-id-7' mangled-name='abi_GRESKY_ERROR_GPU_LOST' visibility='default' elf-symbol-id='abi_GRESKY_ERROR_GPU_LOST'/>
    <var-decl name='abi_GRESKY_SYNTAX_AUTO' type-id='type-id-9' mangled-name='abi_GRESKY_SYNTAX_AUTO' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_AUTO'/>
    <var-decl name='abi_GRESKY_SYNTAX_TRES' type-id='type-id-11' mangled-name='abi_GRESKY_SYNTAX_TRES' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_TRES'/>
    <var-decl name='abi_GRESKY_SYNTAX_REQUEST' type-id='type-id-13' mangled-name='abi_GRESKY_SYNTAX_REQUEST' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_REQUEST'/>
    <var-decl name='abi_GRESKY_SYNTAX_NODE' type-id='type-id-15' mangled-name='abi_GRESKY_SYNTAX_NODE' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_NODE'/>
    <var-decl name='abi_GRESKY_SYNTAX_DEVICES' type-id='type-id-17' mangled-name='abi_GRESKY_SYNTAX_DEVICES' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_DEVICES'/>
    <var-decl name='abi_GRESKY_SYNTAX_GRES' type-id='type-id-19' mangled-name='abi_GRESKY_SYNTAX_GRES' visibility='default' elf-symbol-id='abi_GRESKY_SYNTAX_GRES'/>
    <var-decl name='abi_GRESKY_UNIT_COUNT' type-id='type-id-9' mangled-name='abi_GRESKY_UNIT_COUNT' visibility='default' elf-symbol-id='abi_GRESKY_UNIT_COUNT'/>
    <var-decl name='abi_GRESKY_UNIT_BYTES' type-id='type-id-11' mangled-name='abi_GRESKY_UNIT_BYTES' visibility='default' elf-symbol-id='abi_GRESKY_UNIT_BYTES'/>
    <var-decl name='abi_GRESKY_UNIT_SECONDS' type-id='type-id-13' mangled-name='abi_GRESKY_UNIT_SECONDS' visibility='default' elf-symbol-id='abi_GRESKY_UNIT_SECONDS'/>
    <var-decl name='abi_GRESKY_UNIT_JOULES' type-id='type-id-15' mangled-name='abi_GRESKY_UNIT_JOULES' visibility='default' elf-symbol-id='abi_GRESKY_UNIT_JOULES'/>
    <var-decl name='abi_GRESKY_UNIT_PERCENT' type-id='type-id-17' mangled-name='abi_GRESKY_UNIT_PERCENT' visibility='default' elf-symbol-id='abi_GRESKY_UNIT_PERCENT'/>
    <var-decl name='abi_GRESKY_OPTION_CONF' type-id='type-id-11' mangled-name='abi_GRESKY_OPTION_CONF' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_CONF'/>
    <var-decl name='abi_GRESKY_OPTION_NODE' type-id='type-id-13' mangled-name='abi_GRESKY_OPTION_NODE' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_NODE'/>
    <var-decl name='abi_GRESKY_OPTION_SYSROOT' type-id='type-id-15' mangled-name='abi_GRESKY_OPTION_SYSROOT' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_SYSROOT'/>
    <var-decl name='abi_GRESKY_OPTION_TOPO' type-id='type-id-17' mangled-name='abi_GRESKY_OPTION_TOPO' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_TOPO'/>
    <var-decl name='abi_GRESKY_OPTION_LSCPU' type-id='type-id-19' mangled-name='abi_GRESKY_OPTION_LSCPU' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_LSCPU'/>
    <var-decl name='abi_GRESKY_OPTION_SLURM_VERSION' type-id='type-id-21' mangled-name='abi_GRESKY_OPTION_SLURM_VERSION' visibility='default' elf-symbol-id='abi_GRESKY_OPTION_SLURM_VERSION'/>
    <var-decl name='abi_GRESKY_SWITCH_ALL_NODES' type-id='type-id-2' mangled-name='abi_GRESKY_SWITCH_ALL_NODES' visibility='default' elf-symbol-id='abi_GRESKY_SWITCH_ALL_NODES'/>
    <var-decl name='abi_GRESKY_SWITCH_NO_HARDWARE' type-id='type-id-5' mangled-name='abi_GRESKY_SWITCH_NO_HARDWARE' visibility='default' elf-symbol-id='abi_GRESKY_SWITCH_NO_HARDWARE'/>
    <var-decl name='abi_GRESKY_LEVEL_OK' type-id='type-id-9' mangled-name='abi_GRESKY_LEVEL_OK' visibility='default' elf-symbol-id='abi_GRESKY_LEVEL_OK'/>
    <var-decl name='abi_GRESKY_LEVEL_WARNING' type-id='type-id-11' mangled-name='abi_GRESKY_LEVEL_WARNING' visibility='default' elf-symbol-id='abi_GRESKY_LEVEL_WARNING'/>
    <var-decl name='abi_GRESKY_LEVEL_ERROR' type-id='type-id-13' mangled-name='abi_GRESKY_LEVEL_ERROR' visibility='default' elf-symbol-id='abi_GRESKY_LEVEL_ERROR'/>
    <var-decl name='abi_GRESKY_FORMAT_TEXT' type-id='type-id-9' mangled-name='abi_GRESKY_FORMAT_TEXT' visibility='default' elf-symbol-id='abi_GRESKY_FORMAT_TEXT'/>
    <var-decl name='abi_GRESKY_FORMAT_JSON' type-id='type-id-11' mangled-name='abi_GRESKY_FORMAT_JSON' visibility='default' elf-symbol-id='abi_GRESKY_FORMAT_JSON'/>
    <var-decl name='abi_GRESKY_FORMAT_LINE' type-id='type-id-13' mangled-name='abi_GRESKY_FORMAT_LINE' visibility='default' elf-symbol-id='abi_GRESKY_FORMAT_LINE'/>
    <var-decl name='abi_GRESKY_SHARE_UNKNOWN' type-id='type-id-9' mangled-name='abi_GRESKY_SHARE_UNKNOWN' visibility='default' elf-symbol-id='abi_GRESKY_SHARE_UNKNOWN'/>
    <var-decl name='abi_GRESKY_SHARE_WHOLE' type-id='type-id-11' mangled-name='abi_GRESKY_SHARE_WHOLE' visibility='default' elf-symbol-id='abi_GRESKY_SHARE_WHOLE'/>
    <var-decl name='abi_GRESKY_SHARE_SHARED' type-id='type-id-13' mangled-name='abi_GRESKY_SHARE_SHARED' visibility='default' elf-symbol-id='abi_GRESKY_SHARE_SHARED'/>
    <function-type size-in-bits='64' id='type-id-52'>
      <return type-id='type-id-28'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-153'>
      <return type-id='type-id-33'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-105'>
      <parameter type-id='type-id-55'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-155'/>
      <parameter type-id='type-id-101'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-107'>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-94'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-109'>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-103'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-111'>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-155'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-113'>
      <parameter type-id='type-id-28'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-50'/>
      <parameter type-id='type-id-155'/>
      <parameter type-id='type-id-101'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-115'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-56'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-117'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-56'/>
      <parameter type-id='type-id-104'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-119'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-104'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-121'>
      <parameter type-id='type-id-71'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-56'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-123'>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-77'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-125'>
      <parameter type-id='type-id-74'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-65'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-127'>
      <parameter type-id='type-id-80'/>
      <parameter type-id='type-id-100'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-129'>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-86'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-131'>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-46'/>
      <parameter type-id='type-id-56'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-133'>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-56'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-135'>
      <parameter type-id='type-id-83'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-62'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-137'>
      <parameter type-id='type-id-92'/>
      <parameter type-id='type-id-89'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-139'>
      <parameter type-id='type-id-92'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-59'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-141'>
      <parameter type-id='type-id-92'/>
      <parameter type-id='type-id-34'/>
      <parameter type-id='type-id-68'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-143'>
      <parameter type-id='type-id-96'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-145'>
      <parameter type-id='type-id-98'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-149'>
      <parameter type-id='type-id-97'/>
      <parameter type-id='type-id-49'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-147'>
      <parameter type-id='type-id-97'/>
      <parameter type-id='type-id-47'/>
      <parameter type-id='type-id-28'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-151'>
      <parameter type-id='type-id-45'/>
      <return type-id='type-id-48'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-156'>
      <parameter type-id='type-id-28'/>
      <return type-id='type-id-167'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-157'>
      <parameter type-id='type-id-93'/>
      <return type-id='type-id-167'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-159'>
      <parameter type-id='type-id-95'/>
      <return type-id='type-id-167'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-161'>
      <parameter type-id='type-id-97'/>
      <return type-id='type-id-167'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-163'>
      <parameter type-id='type-id-99'/>
      <return type-id='type-id-167'/>
    </function-type>
    <function-type size-in-bits='64' id='type-id-165'>
      <parameter type-id='type-id-102'/>
      <return type-id='type-id-167'/>
    </function-type>
  </abi-instr>
</abi-corpus>
